package evaluate

import (
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// awaitDrain waits, under Drain, until the pods of older revisions are gone.
func (e *evaluation) awaitDrain() hold {
	if !e.pods.matter || !e.needsDrain() {
		return hold{}
	}
	if e.pods.owned == nil {
		return e.awaitUnreadPods(e.pods.access, "its old pods")
	}
	if old := e.pods.owned.Draining(); old.Len() > 0 {
		e.podsLeft = old.Len()
		return hold{reason: reason.Draining, message: old.Describe("old pod")}
	}
	e.generation.ready.drained = true
	return hold{}
}

func (e *evaluation) needsDrain() bool {
	// A DaemonSet that passes without its lost nodes has old pods there that will never go.
	isRolledOut := e.snapshot.meetsGoal() && e.snapshot.workload.RollsOut
	return e.Policy.Drain && e.Spec.Goal.Ready() && isRolledOut && !e.generation.ready.drained
}

// awaitUnreadPods is for a resource that would be ready if some pods, which have not been read, were gone.
func (e *evaluation) awaitUnreadPods(pods Access, which string) hold {
	switch {
	case pods.State != Forbidden:
		return hold{reason.PodsLeft, "looking for " + which, true}
	case e.isChild() || e.snapshot != nil && e.snapshot.custom != nil:
		// A parent may pass without the right to read its children, so this is a warning and not an assumption.
		e.warn(warning.Unread, "not allowed to look for "+which)
	case !e.Policy.mayAssume():
		return hold{reason: reason.PodsLeft, message: "not allowed to look for " + which}
	default:
		e.warn(warning.AssumedPodsGone, "not allowed to read "+pods.Subject+", so "+which+" are assumed to be gone")
	}
	return hold{}
}
