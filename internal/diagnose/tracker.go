package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// Input is the state of a workload and its wait at one moment.
type Input struct {
	Now      time.Time
	Store    *workload.Store
	Workload *workload.Workload
	// Since is when the rollout began, or zero. Timelines leave out what happened before it.
	Since  time.Time
	Timing Timing
	Grace  time.Duration
	// Held tells that another target, which this one may depend on, is still in progress. That keeps the grace period
	// from starting. Released is when the last such target stopped being in progress.
	Held     bool
	Released time.Time
	// EventsKnown tells that Events are being read, so that the absence of an Event means something.
	EventsKnown bool
	// AtDeadline tells that this is the last assessment.
	AtDeadline bool
}

// Assessment is the result of judging a workload's pods.
type Assessment struct {
	// Problem is the root cause, or nil.
	Problem *Problem
	// Fatal tells that waiting will not help.
	Fatal bool
	// RarelyHeals tells that there is a problem which rarely heals.
	RarelyHeals bool
	// Unsettled counts the pods in which a container with no probe is down, or has not been up for its minimum ready
	// time.
	Unsettled int
	// FailingLiveness counts the pods in which a container fails its liveness probe, or has not recovered from that.
	FailingLiveness int
	// Restarts is the sum over the current pods.
	Restarts int32
	// LastChange is when a current pod was last created, first started or became ready. Restarts are no change. It is
	// zero if no pod was seen.
	LastChange time.Time
	// Slowest is the timeline of the slowest current pod. While some pods are still in a phase, it is the oldest of
	// those.
	Slowest  Timeline
	Progress Progress
	// RequeueAt is when the answer may change with nothing else changing, or zero.
	RequeueAt time.Time
}

// Tracker follows the pods of one workload. The zero value is ready for use.
type Tracker struct{ state *trackerState }

type trackerState struct {
	pods OwnedPods
	// current has the findings of the current pods, and blocker that of OwnedPods.blocker.
	current, blocker ledger
	blockerName      string
	last             Input
	refusal          refusalState
	lastChange       time.Time
	progressMark     int

	// These fields are reset when the workload's revision changes.
	revision  string
	stops     stopHistory
	highWater highWater
}

// OwnedPods brings the sums over the workload's pods up to date. The result is valid until the tracker's next use.
func (t *Tracker) OwnedPods(store *workload.Store, w *workload.Workload) *OwnedPods {
	if t.state == nil || !isSameObject(t.state.pods.workload, w) {
		t.state = &trackerState{}
	}
	s := t.state
	s.pods.workload = w
	if revision := w.Revision(); revision != s.revision {
		s.revision, s.stops, s.highWater = revision, stopHistory{}, highWater{}
	}
	s.pods.members.Update(store, w, func(before, after workload.Member) {
		s.pods.count(before, false)
		s.pods.count(after, true)
		// A Job keeps its failed pods, and counts them itself.
		if !w.RunsToEnd && !w.IsPod {
			s.stops.observe(before, after)
		}
		switch {
		case after.Role == workload.Current:
			s.current.put(after.Pod)
			s.lastChange = workload.Latest(s.lastChange, lastChangeOf(after.Pod))
		case before.Role == workload.Current:
			s.current.remove(before.Name)
		}
	})
	return &s.pods
}

func isSameObject(a, b *workload.Workload) bool { return a.Ref == b.Ref && a.Traits == b.Traits }

// lastChangeOf gives when the pod was created, first started or became ready, whichever is latest. It leaves out what
// follows a restart, since in a crash loop a container starts, and may be ready, each time.
func lastChangeOf(pod *workload.Pod) time.Time {
	last, restarted := pod.Created, false
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c.Restarts > 0 {
			restarted = true
		} else {
			last = workload.Latest(last, c.Started)
		}
	}
	if pod.Ready && !restarted {
		last = workload.Latest(last, pod.ReadySince)
	}
	return last
}

// Assess judges the workload's pods, and starts or ends their grace periods.
func (t *Tracker) Assess(in Input) Assessment {
	t.OwnedPods(in.Store, in.Workload)
	s, clock := t.state, &timer{now: in.Now}
	evidence := s.updateFindings(&in, clock)

	sums := evidence.sums
	assessment := Assessment{
		Problem: evidence.rootCause(), RarelyHeals: sums.faulty > 0,
		Unsettled: sums.unsettled, FailingLiveness: sums.failingLiveness,
		Restarts: int32(s.current.sums.restarts), LastChange: s.lastChange,
		Slowest: s.current.timelines.first(), Progress: s.advanceProgress(),
	}
	if problem := assessment.Problem; problem != nil {
		setScope(problem, in.Workload, evidence == &s.blocker)
		// One bad pod among healthy ones is its node's fault rather than the rollout's.
		assessment.Fatal = sums.expired > 0 && (sums.bad > sums.viable || problem.class == cannotHeal)
	}
	assessment.prefer(s.stops.assess(&in, &s.pods, clock))
	refusal := s.refusal.assess(&in, &s.pods, s.current.sums.settling > 0, clock)
	assessment.prefer(refusal, refusal.Problem != nil && refusal.class == rarelyHeals)
	assessment.Fatal = assessment.Fatal && !in.Workload.ExplainsOnly
	assessment.RequeueAt = clock.requeueAt
	return assessment
}

func (s *trackerState) advanceProgress() Progress {
	if s.highWater.advance(s.current.sums.steps, &s.pods) {
		s.progressMark++
	}
	return Progress{Mark: s.progressMark, Pulling: s.current.sums.pulling > 0}
}

// updateFindings assesses the pods that need it. It gives the ledger that decides: that of an old pod which blocks the
// rollout, or else that of the current pods.
func (s *trackerState) updateFindings(in *Input, clock *timer) *ledger {
	if !differsOnlyInTime(&s.last, in) {
		s.current.markAll()
	}
	s.last = *in
	s.current.update(in, clock)

	blocker := s.pods.blocker()
	if blocker == nil || blocker.Name != s.blockerName {
		s.blocker, s.blockerName = ledger{}, ""
	}
	if blocker == nil {
		return &s.current
	}
	s.blockerName = blocker.Name
	s.blocker.put(blocker)
	s.blocker.update(in, clock)
	return &s.blocker
}

// differsOnlyInTime tells that, of all that a pod's finding depends on, two inputs differ only in Now.
func differsOnlyInTime(a, b *Input) bool {
	if a.Workload == nil {
		return false
	}
	sameClocks := a.Timing == b.Timing && a.Grace == b.Grace && a.AtDeadline == b.AtDeadline && a.Since.Equal(b.Since)
	samePeers := a.Held == b.Held && (a.Held || a.Released.Equal(b.Released))
	v, w := a.Workload, b.Workload
	sameSpec := v.MinReady == w.MinReady && v.LastAttempt == w.LastAttempt && slices.Equal(v.Images, w.Images)
	return sameClocks && samePeers && sameSpec && a.EventsKnown == b.EventsKnown
}

// prefer reports a problem of the workload as a whole if the pods show no fault. A lasting problem also replaces a
// fault of the pods that often heals.
func (a *Assessment) prefer(found finding, lasting bool) {
	if found.Problem == nil || a.RarelyHeals {
		return
	}
	if lasting || !a.Problem.IsFault() {
		a.Problem, a.Fatal, a.RarelyHeals = found.Problem, found.expired, found.class == rarelyHeals
	}
}

// setScope says which of the workload's pods have the problem.
func setScope(problem *Problem, w *workload.Workload, blocks bool) {
	switch pod := problem.Pod; {
	case w.IsPod:
	case blocks:
		problem.scope = " in the old " + pod.String() + ", which blocks the rollout and must be deleted"
		problem.advice = "an ordered StatefulSet does not replace a pod that is not ready: " +
			fmt.Sprintf("kubectl delete pod %s -n %s", pod.Name, pod.Namespace)
	case w.HasRevisions:
		problem.scope = fmt.Sprintf(" in %d of %s", problem.affected, text.Count(problem.total, "new pod"))
	default:
		problem.scope = fmt.Sprintf(" in %d of %s", problem.affected, text.Count(problem.total, "pod"))
	}
}

// awaitGrace gives the start of the grace period for a problem first seen at since, and whether that period is over.
func (in *Input) awaitGrace(since time.Time, incurable bool, clock *timer) (start time.Time, over bool) {
	if !incurable && !in.AtDeadline {
		if in.Held {
			return time.Time{}, false
		}
		since = workload.Latest(since, in.Released)
	}
	return since, clock.await(since.Add(in.Grace))
}
