package resolver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

const (
	// overtime is how long all reads after the outcome or the deadline may take. Logs get what the others leave of it.
	overtime            = 1900 * time.Millisecond
	lastReadWithin      = 1500 * time.Millisecond
	lastDiscoveryWithin = 1250 * time.Millisecond
	explainWithin       = time.Second
	// No read covers several kinds at one instant. If the first reads find all targets ready, those that began within
	// this time of the end count as one moment.
	oneMoment = 2 * time.Second
)

// tally counts the states of the requested resources. It leaves out their children.
type tally struct {
	counts aggregate.Counts
	// pendingIn counts, by context, those that are neither Current nor Failed.
	pendingIn map[string]int
	// overdue counts those that have outlasted a timeout of their own.
	overdue int
	// lastReady is the resource that last turned Current. sawPending tells that some resource was read and not Current.
	lastReady  *targetset.Resource
	sawPending bool
	// confirmSince is zero unless all resources are Current. A success needs reads that began since then.
	confirmSince time.Time
}

func (t *tally) count(r *targetset.Resource, before *evaluate.Result) {
	if !before.Hidden {
		t.counts.Remove(before.Verdict.Status)
	}
	if !r.Result.Hidden {
		t.counts.Add(r.Result.Verdict.Status)
	}
	t.pendingIn[r.Origin] += change(isOpen(before), isOpen(&r.Result))
	t.overdue += change(before.Overdue, r.Result.Overdue)
	if r.IsPending() {
		t.confirmSince = time.Time{}
		t.sawPending = t.sawPending || !r.Result.IsUnread()
	} else if !before.Hidden && before.Verdict.Status != status.Current {
		t.lastReady = r
	}
}

// change gives what to add to a count of the resources that have some property, when one of them is evaluated again.
func change(before, after bool) int {
	switch {
	case before == after:
		return 0
	case after:
		return 1
	default:
		return -1
	}
}

func isOpen(result *evaluate.Result) bool {
	return !result.Hidden && !result.IsCurrent() && result.Verdict.Status != status.Failed
}

// wait runs until there is an outcome or time is up, and then reads what the summary needs.
func (l *loop) wait(ctx context.Context) *Summary {
	for {
		var outcome Outcome
		var cause error
		l.runUntil(ctx, func() bool {
			outcome, cause = l.decide()
			return outcome != "" || l.hasStalled()
		})
		switch {
		case outcome != "":
			return l.endInTime(ctx, outcome, cause)
		case errors.Is(ctx.Err(), context.Canceled):
			return l.summarize(OutcomeInterrupted, ctx.Err(), nil)
		}
		if summary := l.endOutOfTime(ctx); summary != nil {
			return summary
		}
	}
}

func (l *loop) endInTime(ctx context.Context, outcome Outcome, cause error) *Summary {
	ctx, cancel := context.WithTimeout(ctx, overtime)
	defer cancel()
	return l.end(ctx, outcome, cause, explainWithin)
}

// endOutOfTime reads all that is pending once more, and ends a wait that has passed its deadline or has stalled. It
// gives nil if the new reads show that the wait has not stalled after all.
func (l *loop) endOutOfTime(ctx context.Context) *Summary {
	extra, cancel := context.WithTimeout(context.WithoutCancel(ctx), overtime)
	defer cancel()
	timeout := context.DeadlineExceeded
	if ctx.Err() == nil {
		timeout = StallError{For: l.options.StallTimeout}
	}
	l.lastReadBegan = l.now
	l.clusters.Each((*cluster.Cache).SyncPending)
	l.readLogs(OutcomeTimeout)

	var outcome Outcome
	var cause error
	l.runFor(extra, lastReadWithin, func() bool {
		outcome, cause = l.decide()
		return outcome != "" || l.clusters.All((*cluster.Cache).HasAnswersToDecide)
	})
	if outcome == "" {
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) && !l.hasStalled() {
			return nil
		}
		outcome, cause = l.decideLast(timeout)
	}
	return l.end(extra, outcome, cause, 0)
}

// end reads what explains a failure or a timeout, and makes the summary.
func (l *loop) end(ctx context.Context, outcome Outcome, cause error, explainFor time.Duration) *Summary {
	if outcome == OutcomeMet && l.failOnWarnings() {
		return l.summarize(OutcomeFailed, nil, nil)
	}
	if outcome != OutcomeFailed && outcome != OutcomeTimeout {
		return l.summarize(outcome, cause, nil)
	}
	l.phase, l.set.KeepFailures = evaluate.Ending, true
	l.runFor(ctx, explainFor, func() bool { return l.clusters.All((*cluster.Cache).HasAnswersToExplain) })
	problems := l.readLogs(outcome)
	l.readChanges()
	l.runUntil(ctx, func() bool { return l.clusters.All((*cluster.Cache).HasLogs) })
	return l.summarize(outcome, cause, problems)
}

func (l *loop) runFor(ctx context.Context, limit time.Duration, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	l.runUntil(ctx, done)
}

// decide gives no outcome while the wait is to go on.
func (l *loop) decide() (Outcome, error) {
	if l.options.Once {
		// This reads a child again if it was last read before its parent was seen to act.
		l.clusters.Each(func(cache *cluster.Cache) { cache.SyncSince(time.Time{}) })
		if !l.clusters.All((*cluster.Cache).HasAnswersToDecide) || !l.clusters.All((*cluster.Cache).IsSteady) {
			return "", nil
		}
		return l.decideLast(nil)
	}
	fatal := cmp.Or(l.set.Invalid, l.fatal())
	left := l.counts.Total - l.counts.Current
	stops := !l.options.KeepGoing || fatal != nil || left == l.counts.Failed+l.overdue
	switch {
	case fatal != nil && l.counts.Failed == 0:
		return OutcomeError, fatal
	case l.counts.Failed > 0 && stops:
		return OutcomeFailed, nil
	case l.overdue > 0 && stops:
		return OutcomeTimeout, context.DeadlineExceeded
	case left == 0 && l.confirmSuccess():
		return OutcomeMet, nil
	default:
		return "", nil
	}
}

// fatal gives the error of a cluster that cannot be read, once no other cluster has anything pending. A pending
// resource may yet fail, and a failure matters more than the lack of a verdict.
func (l *loop) fatal() error {
	err := l.clusters.FirstError((*cluster.Cache).Fatal)
	if err == nil || errors.Is(err, ErrNoCommits) {
		return err
	}
	for name, pending := range l.pendingIn {
		if pending > 0 && l.clusters.Of(target.ID{Context: name}).Fatal() == nil {
			return nil
		}
	}
	return err
}

// confirmSuccess tells whether all watches have been read since the last resource turned Current, and asks for the
// reads that are missing. The watch that reported that last change needs no new read.
func (l *loop) confirmSuccess() bool {
	if l.confirmSince.IsZero() {
		l.confirmSince = l.now
		if !l.sawPending {
			l.confirmSince = l.now.Add(-oneMoment)
		}
		if l.lastReady != nil {
			l.clusters.Of(l.lastReady.ID).AcceptLastChange(l.lastReady.Target)
		}
	}
	l.clusters.Each(func(cache *cluster.Cache) { cache.SyncSince(l.confirmSince) })
	return l.clusters.All(func(cache *cluster.Cache) bool { return cache.SyncedSince(l.confirmSince) })
}

// decideLast gives the outcome when there is no more time.
func (l *loop) decideLast(timeout error) (Outcome, error) {
	l.phase = evaluate.LastCheck
	unreadable := cmp.Or(l.set.Invalid, l.clusters.FirstError(func(cache *cluster.Cache) error {
		return cache.GiveUp(lastReadWithin / 3)
	}))
	for r := range l.set.All() {
		if r.IsPending() {
			l.set.Enqueue(r)
		}
	}
	l.processQueue()
	unreadable = cmp.Or(unreadable, l.clusters.FirstError((*cluster.Cache).Fatal))
	switch {
	case l.counts.Failed > 0:
		return OutcomeFailed, nil
	case unreadable != nil:
		return OutcomeError, unreadable
	case l.counts.Current < l.counts.Total:
		return OutcomeTimeout, timeout
	case l.options.Once || l.confirmSuccess():
		return OutcomeMet, nil
	default:
		return OutcomeError, cluster.ErrUnconfirmed
	}
}
