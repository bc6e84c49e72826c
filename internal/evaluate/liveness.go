package evaluate

import (
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// awaitLiveness holds a workload whose pods are ready while their liveness probes fail, since the kubelet may be about
// to kill them. Only Events show those failures.
func (e *evaluation) awaitLiveness() hold {
	if !e.pods.matter || !e.watchesLiveness() {
		return hold{}
	}
	if e.isFailingLiveness() {
		return hold{reason: reason.Settling, message: "making sure that it stays up, as a liveness probe has failed"}
	}
	hasFailed, readySince := e.object.pods != nil && e.object.pods.failedLiveness, e.generation.ready.since
	// With no failure seen, an outage of Events must not hold up a release for ever.
	switch access := e.pods.access.and(e.watchEvents()); {
	case access.State == Syncing,
		access.State == Failing && (hasFailed || e.Phase == Waiting && e.isWithin(readySince, e.Policy.Grace)):
		return hold{reason: reason.Settling, message: "looking whether a liveness probe fails", isReading: true}
	case access.State == Failing:
		e.warn(warning.Unread, "cannot read "+access.Subject+", so a failing liveness probe would go unnoticed")
	case access.State == Synced && (hasFailed || !access.SyncedSince(readySince)):
		// A watch that has gone silent shows no failure either.
		events := e.facts(workload.Events)
		events.Confirms = true
		e.watch(events)
		e.confirmPods()
	}
	return hold{}
}

func (e *evaluation) isFailingLiveness() bool {
	return e.pods.owned != nil && e.watchesLiveness() && e.isTooUnsettled(e.object.pods.assessment.FailingLiveness)
}

// watchesLiveness is for a workload whose rollout was followed to its pods, or ended so shortly before it was first
// seen that a kill may still come. A single look cannot wait for that kill.
func (e *evaluation) watchesLiveness() bool {
	if !e.snapshot.workload.HasLiveness || e.Policy.StableFor < 0 || !e.Spec.Goal.Ready() || !e.snapshot.meetsGoal() {
		return false
	}
	since := e.reportedReadySince()
	isRecent := !since.IsZero() && e.object.firstSeen.Sub(since) < e.Policy.Pods.LongestLivenessWait
	return e.object.pods != nil || isRecent && !e.Policy.Once
}
