package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

type retryState struct {
	since time.Time
	// pausedAt is when the failure left the status, as it may for the length of each new try.
	pausedAt time.Time
}

// failOnRetries fails on what an operator keeps retrying, once that has lasted for the grace.
func (e *evaluation) failOnRetries(verdict status.Verdict) status.Verdict {
	state := &e.generation.retry
	isStale := verdict.Reason == reason.Stale || verdict.Reason == reason.OtherRevision
	isRetrying := e.retrying || e.snapshot.verdict.Reason == reason.Retrying && !isStale
	if !isRetrying || verdict.Status != status.InProgress {
		if state.pausedAt.IsZero() {
			state.pausedAt = e.Now
		}
		return verdict
	}
	isNew := state.since.IsZero() || !state.pausedAt.IsZero() && e.Now.Sub(state.pausedAt) > e.Policy.RetryGap
	if isNew {
		state.since = e.Now
	}
	state.pausedAt, e.troubled = time.Time{}, true

	start := state.since
	if e.Phase != LastLook {
		if e.Peers.HeldBy != "" {
			return e.nameDependency(verdict)
		}
		start = workload.Latest(start, e.Peers.Released)
	}
	if until := start.Add(e.Policy.Grace); e.Now.Before(until) {
		e.requeueAt(until)
	} else if e.confirmFailure(nil) {
		verdict.Status = status.Failed
	}
	return verdict
}
