package resolver

import (
	"cmp"
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// This file has what keeps a ready object from passing yet: the automatic hold, --stable-for and --drain.

// mayDoubt tells whether doubtsReadiness could ever hold for the workload. A Job may yet be deleted unfinished.
func (o Options) mayDoubt(w *workload.Workload) bool {
	return o.Drain || o.StableFor > 0 || o.StableFor == 0 && w.Unprobed || w.RunsToEnd
}

// doubtsReadiness tells whether the pods of a ready workload must be looked at.
func (j *judge) doubtsReadiness(verdict status.Verdict) bool {
	if j.seen.ended || verdict.Reason == reason.PausedInManifest {
		return false
	}
	return j.options.StableFor > 0 || j.needsHold() || j.needsDrain()
}

func (j *judge) needsHold() bool {
	w := j.seen.workload
	if j.options.StableFor != 0 || !w.Unprobed || w.Wanted == 0 || !j.want.goal.Ready() || j.life.streak.held {
		return false
	}
	since := j.reportedReadySince()
	return w.Pod != nil || j.life.seenPending || since.IsZero() || j.life.firstSeen.Sub(since) < diagnose.DefaultTiming().LongestHold
}

// reportedReadySince is zero if the object does not tell. It has been ready at least since its status last changed.
func (j *judge) reportedReadySince() time.Time {
	return cmp.Or(j.seen.workload.ReadySince, j.seen.statusWritten)
}

// hold waits until the containers with no readiness probe have stayed up for a while.
func (j *judge) hold(verdict status.Verdict, p pods) status.Verdict {
	if !j.needsHold() {
		return verdict
	}
	held := pending(verdict, reason.Settling, "making sure that it stays up, as a container has no readiness probe")
	switch {
	case p.state == opening:
		return j.stillReading(held)
	case p.state == live && j.life.assessment.Unsettled:
		return held
	case p.state == live && p.family.Counts().Current >= int(j.seen.workload.Wanted):
	case !j.heldWithoutPods(p.state == live):
		return held
	}
	j.life.streak.held = true
	return verdict
}

// heldWithoutPods goes by the workload alone, when its pods are unreadable or not all seen yet.
func (j *judge) heldWithoutPods(podsReadable bool) bool {
	since := j.life.streak.since
	if !j.life.seenPending {
		reported := j.reportedReadySince()
		if reported.IsZero() && podsReadable {
			return true // No real server has such a workload, and no container runs that could crash.
		}
		since = j.since(reported)
	}
	return j.reached(since.Add(min(diagnose.DefaultTiming().Hold+j.life.lastStreak, diagnose.DefaultTiming().LongestHold)))
}

func (j *judge) needsDrain() bool {
	return j.options.Drain && j.want.goal.Ready() && !j.life.streak.drained && j.seen.workload.RollsOut
}

func (j *judge) drain(verdict status.Verdict, p pods) status.Verdict {
	if verdict.Status != status.Current || !j.needsDrain() {
		return verdict
	}
	if p.state != live {
		return j.withUnseenPods(verdict, p.access, "its old pods")
	}
	if old := p.family.Draining(); old.Len() > 0 {
		return pending(verdict, reason.Draining, old.Describe("old pod"))
	}
	j.life.streak.drained = true
	return verdict
}

// withUnseenPods is for a verdict that would be Current if some pods, which cannot be read, were gone.
func (j *judge) withUnseenPods(verdict status.Verdict, pods access, which string) status.Verdict {
	if pods.state != refused {
		return j.stillReading(pending(verdict, reason.PodsLeft, "looking for "+which))
	}
	if j.options.Strict || !pods.stream.lasting && !j.loop.lastLook {
		return pending(verdict, reason.PodsLeft, "not allowed to look for "+which)
	}
	return assumed(verdict, "not allowed to read "+pods.stream.query.String()+", so "+which+" are assumed to be gone")
}

// steady applies --stable-for.
func (j *judge) steady(verdict status.Verdict) status.Verdict {
	s := &j.life.streak
	if verdict.Status != status.Current || j.options.StableFor <= 0 || j.seen.ended {
		s.steadySince = time.Time{}
		return verdict
	}
	if s.steadySince.IsZero() {
		s.steadySince = j.now
	}
	if j.assessed {
		restarts := j.life.assessment.Restarts
		if s.counted && restarts > s.restarts {
			s.steadySince = j.now
		}
		s.restarts, s.counted = restarts, true
	}
	if j.reached(s.steadySince.Add(j.options.StableFor)) {
		return verdict
	}
	return pending(verdict, reason.Settling, "making sure that it stays so for "+text.Duration(j.options.StableFor))
}
