package resolver

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/pkg/status"
)

// All nodes are read only for a DaemonSet that is not done in this time.
const readNodesAfter = 2 * time.Second

// pods is a workload's pods, as far as they are known.
type pods struct {
	access
	family diagnose.Family
}

// withPods adjusts a workload's verdict by what its pods show.
func (j *judge) withPods(verdict status.Verdict) status.Verdict {
	if verdict.Status == status.Current && !j.doubtsReadiness(verdict) {
		j.life.failure, j.life.assessment = nil, diagnose.Assessment{}
		return verdict
	}
	p := pods{access: j.followPods(j.seen.workload)}
	if verdict.Status != status.Current || j.seen.workload.HasLiveness && j.needsHold() {
		j.follow(sideEvents)
	}
	if verdict.Reason == reason.Stale || verdict.Status == status.Terminating {
		j.life.assessment.Problem = nil
		return verdict
	}
	if p.state == live {
		p.family = j.scope().FamilyOf(j.seen.workload)
		j.assess(j.seen.workload, p.family, verdict.Status == status.Failed)
	}
	if verdict = j.softenDeadline(verdict); verdict.Status == status.Current {
		verdict = j.drain(j.hold(verdict, p), p)
	} else if verdict.Status == status.InProgress && j.seen.workload.Kind == diagnose.KindDaemonSet && p.state == live {
		verdict = j.withNodes(verdict, p.family)
	}
	if verdict.Status == status.Current {
		j.life.failure = nil
	}
	if verdict.Status != status.InProgress {
		return verdict
	}
	return j.withProblem(verdict, p)
}

func (j *judge) followPods(w *diagnose.Workload) access {
	if w.Kind == diagnose.KindPod {
		j.subscribe(j.scope(), w.Key)
		return accessOf(j.want.stream)
	}
	pods := j.followLabelled(sidePods, w.Labels)
	switch w.Kind {
	case diagnose.KindDeployment:
		return pods.and(j.followLabelled(sideReplicaSets, w.Labels))
	case diagnose.KindDaemonSet:
		// Without them the revision is known all the same, except after a rollback.
		if revisions := j.followLabelled(sideControllerRevisions, w.Labels); revisions.state == opening {
			return pods.and(revisions)
		}
	}
	return pods
}

func (j *judge) assess(w *diagnose.Workload, family diagnose.Family, hasFailed bool) {
	for _, pod := range family.New {
		for _, claim := range pod.Claims {
			if !pod.Ready && !pod.Ended() {
				j.follow(sideClaims)
				j.subscribe(j.scope(), diagnose.Key{Kind: diagnose.KindClaim, Name: claim})
			}
		}
	}
	scene := diagnose.Scene{
		Now: j.now, Namespace: &j.scope().Namespace, Workload: w, Family: family,
		Grace: j.options.Grace, AtDeadline: j.loop.lastLook || j.outOfTime(), EventsKnown: j.loop.sides.isLive(sideEvents, j.scopeName()),
	}
	scene.Held, scene.Released = j.loop.patience.hold(j.entry)
	j.life.assessment, j.life.makers = j.life.tracker.Assess(scene), family.Makers

	j.assessed = true
	assessment := &j.life.assessment
	// The pods of a failed Job may be deleted, and then only what was seen before explains it.
	if assessment.Problem.IsFault() || !j.life.gravest.Crashed() && len(family.New) > 0 {
		j.life.gravest = assessment.Problem
	} else if j.life.failure != nil || hasFailed && isJob(j.id.GroupKind) {
		assessment.Problem = j.life.gravest
	}
	if !assessment.Wake.IsZero() {
		j.reached(assessment.Wake)
	}
	if isJob(j.id.GroupKind) {
		j.saveLogs()
	}
}

// withProblem shows the pods' problem in place of the counters, and fails on one that will not pass.
func (j *judge) withProblem(verdict status.Verdict, p pods) status.Verdict {
	assessment := j.life.assessment
	if !assessment.Problem.IsFault() {
		if j.life.failure != nil {
			return *j.life.failure
		}
		return verdict
	}
	j.follow(sideEvents)
	if verdict.Reason != reason.GoalNotMet {
		verdict.Message = ""
	}
	verdict.Reason, verdict.Message = assessment.Problem.Reason, joinClauses(verdict.Message, assessment.Problem.String())
	if j.life.failure != nil || assessment.Fatal && p.state == live && j.confirmed(p.stream) {
		verdict.Status = status.Failed
		j.life.failure = &verdict
	}
	return verdict
}

// confirmed keeps a failure by the clock from resting on a watch that may have gone silent.
func (j *judge) confirmed(others ...*stream) bool {
	if j.loop.lastLook {
		j.life.doubtedAt = j.loop.lastReadAt // The last read has been made.
	} else if j.now.Sub(j.life.doubtedAt) > silenceLimit {
		j.life.doubtedAt = j.now
	}
	confirmed := true
	for _, s := range append(others, j.want.stream) {
		confirmed = j.loop.confirm(s, j.life.doubtedAt.Add(-oneMoment)) && confirmed
	}
	return confirmed
}

// softenDeadline gives the grace to a progress deadline that may be left from an earlier rollout.
func (j *judge) softenDeadline(verdict status.Verdict) status.Verdict {
	if verdict.Reason != reason.ProgressDeadlineExceeded || j.life.seenInTime || j.options.Once {
		j.life.lateSince = time.Time{}
		return verdict
	}
	if j.life.lateSince.IsZero() {
		j.life.lateSince = j.now
	}
	if j.result.Status == status.Failed || j.reached(j.life.lateSince.Add(j.options.Grace)) && j.confirmed() {
		return verdict
	}
	return pending(verdict, verdict.Reason, "that may be left from an earlier rollout")
}

// withNodes names the nodes where a DaemonSet lags, and gives up on those that are down.
func (j *judge) withNodes(verdict status.Verdict, family diagnose.Family) status.Verdict {
	known := (j.loop.lastLook || j.reached(j.life.firstSeen.Add(readNodesAfter))) && j.follow(sideNodes).state == live
	lag := diagnose.LagOf(j.seen.workload, family, func(node string) bool { return known && j.loop.sides.lostNodes[node] })
	if lag.Nodes != "" {
		j.life.details = append(j.life.details, "nodes with no ready, updated pod: "+lag.Nodes)
	}
	if lag.Lost != "" {
		j.life.details = append(j.life.details, "nodes that are not Ready: "+lag.Lost)
	}
	if !lag.OnlyLost || j.options.Strict || verdict.Reason == reason.GoalNotMet || !j.want.goal.Ready() {
		j.life.lostSince = time.Time{}
	} else if j.life.lostSince.IsZero() {
		j.life.lostSince = j.now
	}
	switch {
	case !j.life.lostSince.IsZero() && j.reached(j.life.lostSince.Add(j.options.Grace)):
		return assumed(verdict, "its pods are missing only on nodes that are not Ready: "+lag.Lost)
	case lag.Nodes != "":
		verdict.Message += "; waiting on " + lag.Nodes
	}
	return verdict
}

// claimWaitsForConsumer asks the claim's StorageClass, or else its events.
func (j *judge) claimWaitsForConsumer() (waits, known bool) {
	if j.seen.storageClass == "" {
		return false, true
	}
	switch j.follow(sideStorageClasses).state {
	case opening:
		return false, false
	case live:
		return j.loop.sides.lateBinding[j.seen.storageClass], true
	default:
		return j.follow(sideEvents).state == live && j.scope().WaitsForConsumer(j.ref()), true
	}
}
