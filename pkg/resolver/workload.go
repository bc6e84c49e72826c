package resolver

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// All nodes are read only for a DaemonSet that is not done in this time.
const readNodesAfter = 2 * time.Second

// pods is a workload's pods, as far as they are known.
type pods struct {
	access
	family *diagnose.OwnedPods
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
		p.family = j.life.tracker.OwnedPods(&j.scope().Store, j.seen.workload)
		j.assess(j.seen.workload, p.family, verdict.Status == status.Failed)
	}
	if verdict = j.softenDeadline(verdict); verdict.Status == status.Current {
		verdict = j.drain(j.hold(verdict, p), p)
	} else if verdict.Status == status.InProgress && j.seen.workload.OnEveryNode && p.state == live {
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

func (j *judge) followPods(w *workload.Workload) access {
	for _, key := range w.Keys() {
		j.subscribe(j.scope(), key)
	}
	if w.IsPod {
		return accessOf(j.want.stream)
	}
	return j.followReads(w.Reads, w.Labels)
}

// followReads asks for the reads that lead to pods.
func (j *judge) followReads(reads []workload.Read, podLabels map[string]string) access {
	all := access{state: live}
	for _, read := range reads {
		info, set := read.Resource.Info(), podLabels
		if !info.FindsPods {
			continue
		}
		if !info.HasPodLabels {
			set = nil
		}
		switch one := j.followLabelled(read.Resource, set); {
		case read.Resource == sidePods:
			all = one
		case !read.Optional || one.state == opening:
			all = all.and(one)
		}
	}
	return all
}

func (j *judge) assess(w *workload.Workload, family *diagnose.OwnedPods, hasFailed bool) {
	if family.WaitsOnClaims() {
		j.follow(sideClaims)
	}
	scene := diagnose.Input{
		Now: j.now, Store: &j.scope().Store, Workload: w, Timing: diagnose.DefaultTiming(),
		Grace: j.options.Grace, AtDeadline: j.loop.lastLook || j.outOfTime(), EventsKnown: j.loop.sides.isLive(sideEvents, j.scopeName()),
	}
	scene.Held, scene.Released = j.loop.patience.hold(j.entry)
	j.life.assessment, j.life.makers = j.life.tracker.Assess(scene), family.Owners()

	j.assessed = true
	assessment := &j.life.assessment
	// The pods of a failed Job may be deleted, and then only what was seen before explains it.
	if assessment.Problem.IsFault() || !j.life.gravest.Crashed() && family.Counts().Current > 0 {
		j.life.gravest = assessment.Problem
	} else if j.life.failure != nil || hasFailed && isJob(j.id.GroupKind) {
		assessment.Problem = j.life.gravest
	}
	if !assessment.RequeueAt.IsZero() {
		j.reached(assessment.RequeueAt)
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
func (j *judge) withNodes(verdict status.Verdict, family *diagnose.OwnedPods) status.Verdict {
	known := (j.loop.lastLook || j.reached(j.life.firstSeen.Add(readNodesAfter))) && j.follow(sideNodes).state == live
	var nodes *workload.Store
	if known {
		nodes = &j.loop.sides.scope("").Store
	}
	lag := family.Lag(nodes)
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
		return j.loop.sides.scope("").BindsLate(j.seen.storageClass), true
	default:
		return j.follow(sideEvents).state == live && diagnose.WaitsForConsumer(&j.scope().Store, j.ref()), true
	}
}
