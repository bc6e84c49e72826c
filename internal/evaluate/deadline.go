package evaluate

import (
	"time"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

type deadlineState struct {
	// seenWithin tells that this generation was seen without ProgressDeadlineExceeded, so a later one is not left over
	// from an earlier rollout.
	seenWithin    bool
	exceededSince time.Time
}

func (d *deadlineState) observe(snapshot *Snapshot) {
	d.seenWithin = d.seenWithin || snapshot.withinDeadline
}

// delayProgressDeadline waits for the grace period before it fails on a progress deadline that may be left over from an
// earlier rollout.
func (e *evaluation) delayProgressDeadline(verdict status.Verdict) status.Verdict {
	state := &e.generation.deadline
	isDeployments := e.pods.matter && e.snapshot.custom == nil && verdict.Reason == reason.ProgressDeadlineExceeded
	if !isDeployments || state.seenWithin || e.Policy.Once {
		state.exceededSince = time.Time{}
		return verdict
	}
	if state.exceededSince.IsZero() {
		state.exceededSince = e.Now
	}
	if e.Previous.Verdict.Status == status.Failed {
		return verdict
	}
	if !e.isWithin(state.exceededSince, e.Policy.Grace) && e.confirmFailure(nil) {
		return verdict
	}
	return pending(verdict, verdict.Reason, "that may be left from an earlier rollout")
}
