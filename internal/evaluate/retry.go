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
	// hookReran tells that a retry of this sync was seen to run a hook.
	hookReran bool
}

// failOnRetries fails on what an operator keeps retrying, once that has lasted for the grace.
func (e *evaluation) failOnRetries(verdict status.Verdict) status.Verdict {
	state := &e.generation.retry
	// A problem of its pods may have taken the place of the object's own reason.
	isRetrying := verdict.Reason == reason.Retrying ||
		e.snapshot.verdict.Reason == reason.Retrying && verdict.Reason != reason.Stale
	if !isRetrying || verdict.Status != status.InProgress {
		return verdict
	}
	isNew := state.since.IsZero() || e.Now.Sub(state.pausedAt) > e.Policy.RetryGap
	if isNew {
		state.since = e.Now
	}
	state.pausedAt, e.rarelyHeals = time.Time{}, true

	start := state.since
	// Nothing that another target provides can mend manifests that do not render or apply.
	if e.Phase != LastCheck && e.release == nil {
		if e.Peers.HeldBy != "" {
			return e.nameDependency(verdict)
		}
		start = workload.Latest(start, e.Peers.Released)
	}
	if !e.isWithin(start, e.Policy.Grace) && e.confirmFailure(nil) {
		verdict.Status = status.Failed
	}
	return verdict
}
