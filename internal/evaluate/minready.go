package evaluate

import (
	"cmp"
	"time"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// awaitMinReady waits until the containers with no readiness probe have stayed up for a while. Kubernetes calls such
// a container ready as soon as it runs.
func (e *evaluation) awaitMinReady() hold {
	if !e.pods.matter || !e.needsMinReady() {
		return hold{}
	}
	owned := e.pods.owned
	const message = "making sure that it stays up, as a container has no readiness probe"
	waiting, reading := hold{reason.Settling, message, false}, hold{reason.Settling, message, true}
	if e.snapshot.custom == nil && e.snapshot.workload.HasLiveness {
		e.watchEvents() // Beside the pods, not after them.
	}
	if pods := e.pods.access; pods.State == Syncing || pods.State == Failing && !pods.Persistent {
		return reading
	}
	// Only its pods tell whether a custom kind has probes.
	if e.snapshot.custom != nil && (owned == nil || owned.Counts().Current == 0 || !owned.Unprobed()) {
		return hold{}
	}
	if owned != nil && owned.HasLiveness() {
		// Only an Event shows that a liveness probe fails.
		if events := e.watchEvents(); events.State == Syncing || events.State == Failing {
			return reading
		}
	}
	if owned != nil && e.isTooUnsettled(e.object.pods.assessment.Unsettled) {
		return waiting
	}
	if owned == nil || owned.Counts().Current < int(e.snapshot.workload.Wanted) && e.snapshot.tolerance == nil {
		if until := e.minReadyWithoutPods(); e.Now.Before(until) {
			e.requeueAt(until)
			return waiting
		}
	}
	if owned == nil {
		e.warn(warning.Unread, "cannot read "+e.pods.access.Subject+", so only its own status shows that it stays up")
		return hold{}
	}
	e.confirmPods()
	return hold{}
}

func (e *evaluation) needsMinReady() bool {
	w := e.snapshot.workload
	if e.Policy.StableFor != 0 || !w.Unprobed || w.Wanted == 0 || !e.Spec.Goal.Ready() {
		return false
	}
	if !e.snapshot.meetsGoal() { // It passes on an assumption, so not all of its pods are running.
		return false
	}
	since := e.reportedReadySince()
	longReady := !since.IsZero() && e.object.firstSeen.Sub(since) >= e.Policy.Pods.LongestMinReady
	return w.IsPod || e.object.seenPending || !longReady
}

// reportedReadySince is zero if the object does not tell. It has been ready at least since its status last changed.
func (e *evaluation) reportedReadySince() time.Time {
	return cmp.Or(e.snapshot.workload.ReadySince, e.snapshot.statusWritten)
}

// minReadyWithoutPods gives the end of the wait by the workload alone, for pods that are unreadable or not all seen.
func (e *evaluation) minReadyWithoutPods() time.Time {
	since := e.generation.ready.since
	if !e.object.seenPending {
		reported := e.reportedReadySince()
		if reported.IsZero() && e.pods.owned != nil {
			return e.Now // No real server has such a workload, and no container runs that could crash.
		}
		since = upperBound(reported, e.object.firstSeen)
	}
	// The workload must stay ready for longer than it did before its last crash.
	return since.Add(min(e.Policy.Pods.MinReady+e.generation.lastReadyFor, e.Policy.Pods.LongestMinReady))
}
