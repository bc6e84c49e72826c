package diagnose

import (
	"slices"
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// finding is a problem, which may be nil, and whether its grace period is over.
type finding struct {
	*Problem
	expired bool
}

// outranks tells whether f explains a pod better than the finding of an earlier container. Among equals the earlier one
// stays, except that a crash outranks a container that is only left running.
func (f finding) outranks(other finding) bool {
	if other.Problem == nil || f.expired && !other.expired {
		return true
	}
	if f.class != other.class {
		return f.class > other.class
	}
	return f.Crashed() && other.Reason == reason.ContainerLeftRunning
}

// podFinding is all that one pod adds to an Assessment.
type podFinding struct {
	problem *Problem
	// replaced tells that the pod is dead, and that its controller has made or will make another.
	replaced  bool
	sums      podSums
	timeline  Timeline
	requeueAt time.Time
}

// podCheck is one assessment of one pod.
type podCheck struct {
	*Input
	timer
	pod   *workload.Pod
	state *podState
	// events are the pod's, the newest first.
	events                     []*workload.Event
	unsettled, failingLiveness bool
}

func (s *podState) assess(in *Input) podFinding {
	pod := s.pod
	check := &podCheck{Input: in, timer: timer{now: in.Now}, pod: pod, state: s, events: in.Store.EventsOf(pod.Ref)}
	s.trigger.observe(pod)
	worst := finding{Problem: check.podProblem()}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		history := s.containers[c.Name]
		if history == nil {
			history = &containerHistory{}
			s.containers[c.Name] = history
		}
		history.observe(check, c)
		found := check.container(c, history)
		if found.Problem == nil {
			continue
		}
		found.Container = c
		if found.outranks(worst) {
			worst = found
		}
	}
	if worst.Problem != nil {
		worst.Pod = pod
	}
	return check.conclude(worst)
}

func (p *podCheck) conclude(worst finding) podFinding {
	pod, w := p.pod, p.Workload
	// The failed pods of a Job are its attempts, and explain it however old they are.
	found := podFinding{problem: worst.Problem, replaced: pod.Discarded() && !w.RunsToEnd && !w.IsPod}
	if found.replaced && found.problem != nil && p.await(pod.Created.Add(p.Timing.RecentDeath)) {
		found.problem = nil
	}
	sums := &found.sums
	for i := range pod.Containers {
		sums.restarts += int(pod.Containers[i].Restarts)
	}
	if !found.replaced {
		found.timeline = p.timeline()
	}
	sums.steps = p.steps()
	countIf(&sums.pulling, 1, p.isPulling())
	countIf(&sums.counted, 1, !found.replaced)
	countIf(&sums.failingLiveness, 1, p.failingLiveness)
	countIf(&sums.unsettled, 1, p.unsettled)
	if !pod.Ended() {
		faulty := worst.Problem != nil && worst.class >= rarelyHeals
		bad := faulty && (worst.expired || !isTrying(worst.Container))
		mayStart := !p.AtDeadline && pod.Unscheduled == ""
		available := pod.Ready && (w.MinReady == 0 || p.await(pod.ReadySince.Add(w.MinReady)))
		countIf(&sums.faulty, 1, faulty)
		countIf(&sums.bad, 1, bad)
		countIf(&sums.expired, 1, faulty && worst.expired)
		countIf(&sums.viable, 1, !bad && (pod.Ready || mayStart))
		countIf(&sums.settling, 1, !available)
	}
	found.requeueAt = p.requeueAt
	return found
}

// container judges one container, and starts or resets its grace period.
func (p *podCheck) container(c *workload.Container, h *containerHistory) finding {
	crash, minReady := p.lastCrash(c), p.Timing.MinReady
	if crash != nil {
		minReady = min(minReady+crash.Lasted, p.Timing.LongestMinReady)
	}
	mayBeKilled := !p.await(p.mayBeKilledUntil(c, h))
	stayedUp := c.Ready && !mayBeKilled && p.await(h.readySince.Add(minReady))
	endedWell := c.Exit != nil && crash == nil
	if stayedUp || endedWell {
		h.since = time.Time{}
		return finding{Problem: p.stillRunning(c)}
	}
	if !c.Probed && !c.Init && !p.pod.Ended() {
		p.unsettled = true
	}

	// Readiness means nothing in a pod that runs once, unless it was asked for.
	shouldBeReady := c.Init || c.Probed || !p.pod.RunsOnce()
	problem := waitingProblem(c, h.pullError)
	switch {
	case problem != nil:
	// Once the present run has outlived the one that crashed, and no kill is in sight, the crash is no longer reported.
	// The grace period is not reset until the container is also ready.
	case crash != nil && (!c.Running || mayBeKilled || !p.await(h.upSince.Add(minReady))):
		problem = p.crashed(c, crash)
	case mayBeKilled, c.Running && !c.Ready && shouldBeReady:
		problem = runningProblem(c, p.events)
	case c.Running:
		problem = p.stillRunning(c)
	case isTrying(c):
		if image := imageInFlight(c, p.events); image != "" {
			problem = &Problem{Reason: reasonPulling, subject: "image " + image + " is still being pulled"}
		}
	}
	if c.Ready && (mayBeKilled || problem != nil && problem.Reason == reason.KilledByProbe) {
		p.failingLiveness = true
	}
	// A container that is not ready counts too. Its workload's status arrives by another watch, and may call it ready a
	// moment too soon, or for a moment after a kill.
	isLivenessFailure := func(e *workload.Event) bool { return failsLiveness(c, e) }
	if !c.Ready && !p.pod.Ended() && slices.ContainsFunc(p.events, isLivenessFailure) {
		p.failingLiveness = true
	}
	if problem == nil || problem.class < rarelyHeals {
		return finding{Problem: problem}
	}
	if h.since.IsZero() {
		h.since = p.Now
	}
	return finding{problem, p.awaitExpiry(problem, c, h)}
}

func (p *podCheck) crashed(c *workload.Container, exit *workload.Exit) *Problem {
	problem := crashProblem(c, exit, p.events)
	if exit.RestartsAll || exit.Reason == workload.ReasonRestartingAll {
		p.state.trigger.describe(problem, p.pod, c)
	}
	if p.Workload.RunsToEnd || p.pod.Ended() {
		problem.class = oftenHeals // A Job's backoffLimit decides.
	}
	p.noteLeftRunning(problem, c)
	return problem
}

// awaitExpiry reports true once the grace period of a container's problem is over, and the problem has been seen to
// last.
func (p *podCheck) awaitExpiry(problem *Problem, c *workload.Container, h *containerHistory) bool {
	// A problem that cannot heal expires at once, unless the image is not in the workload's template. A workload and
	// its pods arrive by different watches, so an old pod may pass for a new one for a moment.
	if problem.class == cannotHeal && (p.Workload.ProbesInPods || slices.Contains(p.Workload.Images, problem.image)) {
		return true
	}
	start, over := p.awaitGrace(h.since, problem.incurable || problem.class == cannotHeal, &p.timer)
	if !over {
		return false
	}
	if isTrying(c) {
		// The kubelet kills a container for its probe and starts it again in one step, so it may never be seen down. A
		// kill after the grace period counts as a crash at that moment would.
		return problem.Reason == reason.KilledByProbe && !endedAtMostOnce(c) && h.tried.After(start.Add(p.Grace))
	}
	if !problem.backsOff || p.AtDeadline {
		return true
	}
	if problem.exit == nil && !p.EventsKnown {
		// Without Events a pull that is under way cannot be seen, so a pull must fail after the grace period ends.
		start = start.Add(p.Grace)
	}
	return h.tried.After(start) && !isPullingAgain(c, p.events)
}

// stillRunning describes a container that keeps a pod from ending, or gives nil. That is usually no fault, but it lets
// the diagnosis show the log of a Job that takes too long.
func (p *podCheck) stillRunning(c *workload.Container) *Problem {
	if problem := p.outlivesWork(c); problem != nil {
		return problem
	}
	if !c.Running || c.Sidecar || !p.Workload.RunsToEnd {
		return nil
	}
	return &Problem{Reason: reason.Running, subject: titleOf(c) + " is still running"}
}
