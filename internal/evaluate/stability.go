package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

type stabilityState struct {
	since time.Time
	// restarts is the pods' sum at the last evaluation, if counted.
	restarts int32
	counted  bool
}

// ObserveGap tells that versions of the object may have come and gone unseen.
func (s *State) ObserveGap() { s.generation.ready.stability = stabilityState{} }

// awaitStability applies StableFor. Only time for which the object was seen to be ready counts.
func (e *evaluation) awaitStability(verdict status.Verdict) status.Verdict {
	state := &e.generation.ready.stability
	if verdict.Status != status.Current || e.Policy.StableFor <= 0 || e.snapshot.Ended {
		state.since = time.Time{}
		return verdict
	}
	waiting := pending(verdict, reason.Settling, "making sure that it stays so for "+text.Duration(e.Policy.StableFor))
	if e.Source.State != Synced {
		state.since = time.Time{}
		return waiting
	}
	if state.since.IsZero() {
		state.since = e.Now
	}
	if e.pods.owned != nil {
		restarts := e.object.pods.assessment.Restarts
		if state.counted && restarts > state.restarts {
			state.since = e.Now
		}
		state.restarts, state.counted = restarts, true
	}
	if until := state.since.Add(e.Policy.StableFor); e.Now.Before(until) {
		e.requeueAt(until)
		return waiting
	}
	return verdict
}
