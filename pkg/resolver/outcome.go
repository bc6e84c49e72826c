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
	// overtime follows the outcome or the deadline. Logs get what the other reads leave of it.
	overtime            = 1900 * time.Millisecond
	lastReadWithin      = 1500 * time.Millisecond
	lastDiscoveryWithin = 1250 * time.Millisecond
	explainWithin       = time.Second
	// No read covers several kinds at one instant. First reads that begin within this time, and find all ready, count
	// as one look.
	oneLook = 2 * time.Second
)

// tally is how the requested resources stand together.
type tally struct {
	counts aggregate.Counts
	// pendingIn counts, by context, those that are neither Current nor Failed.
	pendingIn map[string]int
	// overdue counts those that have outlasted a timeout of their own.
	overdue int
	// lastReady is the last to have turned Current. sawPending tells that any was seen short of that.
	lastReady  *targetset.Resource
	sawPending bool
	// confirmSince is zero unless all are Current. A success takes reads that began since then.
	confirmSince time.Time
	noticesSent  int
}

func (p *tally) count(r *targetset.Resource, before *evaluate.Result) {
	if !before.Hidden {
		p.counts.Remove(before.Verdict.Status)
	}
	if !r.Result.Hidden {
		p.counts.Add(r.Result.Verdict.Status)
	}
	if isOpen(before) {
		p.pendingIn[r.Origin]--
	}
	if isOpen(&r.Result) {
		p.pendingIn[r.Origin]++
	}
	if before.Overdue {
		p.overdue--
	}
	if r.Result.Overdue {
		p.overdue++
	}
	if r.IsPending() {
		p.confirmSince = time.Time{}
		p.sawPending = p.sawPending || !r.Result.IsUnread()
	} else if !before.Hidden && before.Verdict.Status != status.Current {
		p.lastReady = r
	}
}

func isOpen(result *evaluate.Result) bool {
	return !result.Hidden && !result.IsCurrent() && result.Verdict.Status != status.Failed
}

// wait runs the phases of a wait: until an outcome or the end of its time, the last look, the diagnosis.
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
		if summary := l.lookLast(ctx); summary != nil {
			return summary
		}
	}
}

func (l *loop) endInTime(ctx context.Context, outcome Outcome, cause error) *Summary {
	ctx, cancel := context.WithTimeout(ctx, overtime)
	defer cancel()
	return l.end(ctx, outcome, cause, explainWithin)
}

// lookLast is for a wait that is out of time, or seems to have stalled. It gives nil if it has not after all.
func (l *loop) lookLast(ctx context.Context) *Summary {
	extra, cancel := context.WithTimeout(context.WithoutCancel(ctx), overtime)
	defer cancel()
	timeout := context.DeadlineExceeded
	if ctx.Err() == nil {
		timeout = StallError{For: l.options.StallTimeout}
	}
	l.lookBegan = l.now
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

// end reads what explains a failure or a timeout, and sums up.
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
		l.clusters.Each(func(cache *cluster.Cache) { cache.SyncSince(time.Time{}) }) // Children, after their parents.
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

// fatal gives the trouble of a cluster that cannot be read, once no other cluster has anything pending. One of those may
// yet fail, which matters more.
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

// confirmSuccess is for a wait whose resources are all Current. It asks for new reads of all but the watch that
// brought the last good news, and tells whether they have come.
func (l *loop) confirmSuccess() bool {
	if l.confirmSince.IsZero() {
		l.confirmSince = l.now
		if !l.sawPending {
			l.confirmSince = l.now.Add(-oneLook)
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
	l.phase = evaluate.LastLook
	unreadable := cmp.Or(l.set.Invalid, l.clusters.FirstError(func(cache *cluster.Cache) error {
		return cache.GiveUp(lastReadWithin / 3)
	}))
	for r := range l.set.All() {
		if r.IsPending() {
			l.set.Enqueue(r)
		}
	}
	l.processQueue()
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
