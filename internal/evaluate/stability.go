package evaluate

import (
	"cmp"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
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
func (e *evaluation) awaitStability() hold {
	if e.Policy.StableFor <= 0 || e.snapshot.Ended {
		return hold{}
	}
	message := "making sure that it stays so for " + text.Duration(e.Policy.StableFor)
	waiting := hold{reason: reason.Settling, message: message}
	if e.Source.State != Synced {
		return waiting
	}
	state := &e.generation.ready.stability
	state.since = cmp.Or(e.stableSince, e.Now)
	if e.pods.owned != nil {
		restarts := e.object.pods.assessment.Restarts
		if state.counted && restarts > state.restarts {
			state.since = e.Now
		}
		state.restarts, state.counted = restarts, true
	}
	if e.isWithin(state.since, e.Policy.StableFor) {
		return waiting
	}
	e.confirmPods()
	return hold{}
}
