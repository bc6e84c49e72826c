package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// stragglerTime is how long the start of a wait is put off for the other clusters, once one has finished discovery.
const stragglerTime = 250 * time.Millisecond

// fleet is a wait in each of --contexts. A type such as "certificate" or "all" may mean other kinds in each cluster,
// but a slow cluster must not delay the others. So a cluster that has not answered yet borrows the kinds of the first
// that did, and the wait begins again if its own answer gives other targets. A pass needs every cluster's own answer.
type fleet struct {
	plan    *plan
	input   *manifest.Input
	members []*member
	answers chan answer
	// unanswered counts the answers that are still to come.
	unanswered int
}

// member is one of the clusters.
type member struct {
	*connection
	targets []target.Target
	notices []string
	// isConfirmed is true once the targets come from the cluster's own discovery, and not from borrowed kinds.
	isConfirmed bool
}

func (m *member) named(notice string) string { return fmt.Sprintf("context %q: %s", m.context, notice) }

// answer has the targets of one cluster, as its own discovery resolves them.
type answer struct {
	from    *member
	targets []target.Target
	notices []string
	// At most one of these is set. A refusal is bad usage or input.
	unreachable, refusal error
}

// newFleet begins discovery in all the clusters. That goes on in the background until the context ends.
func newFleet(ctx context.Context, p *plan, input *manifest.Input, connections []*connection) *fleet {
	f := &fleet{plan: p, input: input, answers: make(chan answer, len(connections)), unanswered: len(connections)}
	for _, next := range connections {
		m := &member{connection: next}
		f.members = append(f.members, m)
		go func() {
			_, err := m.catalog(ctx)
			f.answers <- f.ask(ctx, m, err)
		}()
	}
	return f
}

// ask resolves the targets in one cluster, unless its discovery failed with the given error. It may be called from any
// goroutine.
func (f *fleet) ask(ctx context.Context, m *member, unreachable error) answer {
	if unreachable != nil {
		return answer{from: m, unreachable: m.about(unreachable)}
	}
	guessed := f.plan.guessTargets(f.input, m.cluster)
	targets, notices, err := f.plan.discoverTargets(ctx, f.input, m.client.Catalog, m.cluster, guessed)
	return answer{from: m, targets: targets, notices: notices, refusal: m.about(err)}
}

// take stores the answer in its member, and reports whether that changed the member's targets.
func (a answer) take() (differs bool) {
	if a.unreachable != nil || a.refusal != nil {
		return false
	}
	m := a.from
	isSame := func(a, b target.Target) bool { return a.ID == b.ID && a.Skip == b.Skip }
	differs = !slices.EqualFunc(m.targets, a.targets, isSame)
	m.targets, m.notices, m.isConfirmed = a.targets, a.notices, true
	return differs
}

// prepare returns every member targets, unless a cluster refuses the input or none can be reached.
func (f *fleet) prepare() (unreachable, refusal error) {
	var lender *member
	var enough <-chan time.Time
	errs := map[*member]error{}
	for isLate := false; f.unanswered > 0 && !isLate; {
		select {
		case next := <-f.answers:
			f.unanswered--
			if next.refusal != nil {
				return nil, next.refusal
			}
			next.take()
			if errs[next.from] = next.unreachable; lender == nil && next.unreachable == nil {
				lender, enough = next.from, time.After(stragglerTime)
			}
		case <-enough:
			isLate = true
		}
	}
	if lender == nil {
		return errs[f.members[0]], nil
	}
	for _, m := range f.members {
		if !m.isConfirmed {
			if m.targets, _, refusal = f.plan.targets(f.input, lender.client.Catalog, m.cluster); refusal != nil {
				return nil, m.about(refusal)
			}
		}
	}
	return nil, nil
}

func (f *fleet) targets() (all []target.Target) {
	for _, m := range f.members {
		all = append(all, m.targets...)
	}
	return all
}

// notices returns the clusters' notices with no repeats. A notice names its context unless all the clusters that have
// answered share it.
func (f *fleet) notices() (all []string) {
	for _, m := range f.members {
		for _, notice := range m.notices {
			lacksIt := func(other *member) bool { return other.isConfirmed && !slices.Contains(other.notices, notice) }
			if slices.ContainsFunc(f.members, lacksIt) {
				notice = m.named(notice)
			}
			if !slices.Contains(all, notice) {
				all = append(all, notice)
			}
		}
	}
	return all
}

// start runs the wait in the background, and begins it again whenever a late answer changes the targets.
func (f *fleet) start(setup context.Context, begin func([]target.Target) *attempt) *attempt {
	running, told := begin(f.targets()), f.notices()
	relay := newRelay(running)
	go func() {
		summary := f.await(setup, running)
		for ; summary == nil; summary = f.await(setup, running) {
			running.discard()
			running = begin(f.targets())
			relay.switchTo(running)
		}
		late := *summary // The summary event shares the original, which must not change.
		for _, m := range f.members {
			for _, notice := range m.notices {
				if named := m.named(notice); !slices.Contains(told, notice) && !slices.Contains(told, named) {
					late.Notices = append(slices.Clip(late.Notices), named)
				}
			}
		}
		relay.end(&late)
	}()
	return relay.attempt
}

// await returns the summary of the running attempt, or nil if a late answer has changed the targets.
func (f *fleet) await(setup context.Context, running *attempt) *resolver.Summary {
	var summary *resolver.Summary
	// A failure stands whatever the other clusters would say.
	needsAll := func() bool {
		return summary.Outcome == resolver.OutcomeMet || summary.Outcome == resolver.OutcomeTimeout
	}
	for summary == nil || f.unanswered > 0 && needsAll() {
		select {
		case summary = <-running.summary:
		case next := <-f.answers:
			f.unanswered--
			if next.refusal != nil {
				if running.discard(); summary == nil {
					summary = <-running.summary
				}
				return withError(summary, refusedError{next.refusal})
			}
			if next.take() {
				return nil
			}
		}
	}
	for _, m := range f.members {
		if m.isConfirmed || summary.Outcome != resolver.OutcomeMet {
			continue
		}
		// The wait passed in a cluster whose first discovery failed, so its targets have yet to be confirmed.
		switch next := f.ask(setup, m, m.client.Catalog.Load(setup)); {
		case next.unreachable != nil:
			return withError(summary, next.unreachable)
		case next.refusal != nil:
			return withError(summary, refusedError{next.refusal})
		case next.take():
			return nil
		}
	}
	return summary
}

func withError(summary *resolver.Summary, err error) *resolver.Summary {
	changed := *summary
	changed.Outcome, changed.Error = resolver.OutcomeError, err
	return &changed
}
