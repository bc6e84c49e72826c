package evaluate

import (
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// awaitDrain waits, under Drain, until the pods of older revisions are gone.
func (e *evaluation) awaitDrain(verdict status.Verdict) status.Verdict {
	if !e.pods.matter || verdict.Status != status.Current || !e.needsDrain() {
		return verdict
	}
	if e.pods.owned == nil {
		return e.awaitUnreadPods(verdict, e.pods.access, "its old pods")
	}
	if old := e.pods.owned.Draining(); old.Len() > 0 {
		return pending(verdict, reason.Draining, old.Describe("old pod"))
	}
	e.generation.ready.drained = true
	return verdict
}

func (e *evaluation) needsDrain() bool {
	return e.Policy.Drain && e.Spec.Goal.Ready() && e.snapshot.workload.RollsOut && !e.generation.ready.drained
}

// awaitUnreadPods is for a verdict that would be Current if some pods, which have not been read, were gone.
func (e *evaluation) awaitUnreadPods(verdict status.Verdict, pods Access, which string) status.Verdict {
	if pods.State != Forbidden {
		return e.whileReading(pending(verdict, reason.PodsLeft, "looking for "+which))
	}
	// Children are never needed for a pass: the parent's own word decides.
	if e.Spec.Role != Requested || e.snapshot != nil && e.snapshot.custom != nil {
		return warned(verdict, "not allowed to look for "+which)
	}
	mayBeABlip := !pods.Persistent && e.Phase == Waiting
	if mayBeABlip || !e.Policy.mayAssume() {
		return pending(verdict, reason.PodsLeft, "not allowed to look for "+which)
	}
	return e.assume(unreadPodsGone, verdict, pods.Subject, which)
}
