package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// Hold is how long a container with no readiness probe must stay up.
	Hold = 5 * time.Second
	// LongestHold bounds the hold after a crash.
	LongestHold = 30 * time.Second
	// longestDoubt covers a default liveness probe's three failures and the time to stop.
	longestDoubt = 90 * time.Second
)

// Scene is one moment of a workload.
type Scene struct {
	Now       time.Time
	Namespace *Namespace
	Workload  *Workload
	Family    Family
	Grace     time.Duration
	// Held tells that another target, which may be the cure, is on its way.
	// Released is when the last such target ceased to be.
	Held     bool
	Released time.Time
	// AtDeadline tells that this is the last look.
	AtDeadline bool
}

// Assessment is what a Scene comes to.
type Assessment struct {
	// Problem is the root cause, or nil.
	Problem *Problem
	// Fatal tells that waiting will not help.
	Fatal bool
	// Troubled tells that there is a problem which rarely heals.
	Troubled bool
	// Unsettled tells that a container with no probe is down, or has not been up for its hold.
	Unsettled bool
	// Restarts is the sum over the new pods.
	Restarts int32
	// Wake is when the answer may change with nothing else changing.
	Wake time.Time
}

// Tracker follows one workload's containers. The zero value is ready for use.
type Tracker struct {
	containers map[containerKey]*track
	// refusedSince is when pod creation was first seen refused, with createdThen pods there.
	refusedSince time.Time
	createdThen  time.Time
}

type containerKey struct {
	pod  types.UID
	name string
}

// track is the history of one container.
type track struct {
	// since starts the grace clock. It is zero while the container is sound.
	since time.Time
	// tried is when the latest attempt to pull or run was first seen.
	tried    time.Time
	restarts int32
	waiting  string
	// pullError is kept because an older kubelet drops it while backing off.
	pullError           string
	readySince, upSince time.Time
}

// finding is a problem with how it stands against the clock.
type finding struct {
	*Problem
	expired bool
}

// Assess judges a scene and advances the clocks.
func (t *Tracker) Assess(scene Scene) Assessment {
	var assessment Assessment
	before := t.containers
	t.containers = make(map[containerKey]*track, len(before))

	var problems []*Problem
	bad, expired, others, counted := 0, 0, 0, 0
	for _, pod := range scene.evidence() {
		worst := t.assessPod(scene, pod, before, &assessment)
		if worst.Problem != nil {
			problems = append(problems, worst.Problem)
		}
		if pod.Ended() && scene.Workload.Kind != KindJob && worst.Problem == nil {
			continue
		}
		counted++
		switch {
		case pod.Ended():
		case worst.Problem != nil && worst.class >= rarelyHeals:
			bad++
			if worst.expired {
				expired++
			}
		// A pod that is still starting may turn out healthy.
		case pod.Ready || !scene.AtDeadline && pod.Unscheduled == "":
			others++
		}
	}
	assessment.Problem, assessment.Troubled = rootCause(problems, counted, scene), bad > 0
	// One bad pod among healthy ones is its node's fault rather than the rollout's.
	assessment.Fatal = expired > 0 && bad > others || expired > 0 && assessment.Problem.class == cannotHeal

	if refusal := t.refusal(scene, &assessment); refusal.Problem != nil && !assessment.Troubled {
		if !assessment.Problem.IsFault() || refusal.class == rarelyHeals {
			assessment.Problem, assessment.Fatal, assessment.Troubled = refusal.Problem, refusal.expired, refusal.class == rarelyHeals
		}
	}
	return assessment
}

// evidence is the new pods, and an old one that an ordered StatefulSet is stuck behind.
func (s Scene) evidence() []*Pod {
	w, pods := s.Workload, s.Family.New
	// While a new pod is not ready, it is what the controller waits for.
	if !w.ordered || w.keepsOld || slices.ContainsFunc(pods, func(pod *Pod) bool { return !pod.Ready }) {
		return pods
	}
	if i := slices.IndexFunc(s.Family.Old, func(pod *Pod) bool { return pod.active() && !pod.Ready }); i >= 0 {
		return []*Pod{s.Family.Old[i]}
	}
	return pods
}

func (t *Tracker) assessPod(scene Scene, pod *Pod, before map[containerKey]*track, assessment *Assessment) finding {
	var events []*Event
	if !pod.Ready || slices.ContainsFunc(pod.Containers, func(c Container) bool { return c.LastExit != nil || c.LivenessPeriod > 0 }) {
		events = scene.Namespace.eventsOf(pod.Ref)
	}
	worst := finding{Problem: scene.Namespace.podProblem(pod, events)}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		key := containerKey{pod.UID, c.Name}
		history := before[key].advance(scene.Now, pod, c, events)
		t.containers[key] = history
		assessment.Restarts += c.Restarts

		found := history.assess(scene, pod, c, events, assessment)
		if found.Problem == nil {
			continue
		}
		found.Container = c
		if worst.Problem == nil || found.class > worst.class || found.expired && !worst.expired {
			worst = found
		}
	}
	if worst.Problem != nil {
		worst.Pod = pod
	}
	return worst
}

// advance notes what has changed. A nil track is a container not seen before.
func (h *track) advance(now time.Time, pod *Pod, c *Container, events []*Event) *track {
	first := h == nil
	if first {
		h = &track{tried: now, restarts: c.Restarts, waiting: c.WaitingReason}
	}
	if c.Restarts != h.restarts {
		h.tried, h.readySince, h.upSince = now, time.Time{}, time.Time{}
	}
	if c.WaitingReason == reasonErrImagePull && h.waiting != reasonErrImagePull {
		h.tried = now
	}
	h.restarts, h.waiting = c.Restarts, c.WaitingReason

	if failure := lastPullFailure(c, events); failure != nil {
		h.tried, h.pullError = Latest(h.tried, failure.Seen), failure.Message
	} else if strings.Contains(c.WaitingReason, "Image") && innermost(c.WaitingMessage) != "" {
		h.pullError = c.WaitingMessage
	}
	// A failure's Event is ahead of the pod's status, but Events are dropped when there are many.
	if c.WaitingReason == reasonErrImagePull && c.WaitingMessage != "" {
		h.pullError = c.WaitingMessage
	}

	// What we saw happen is timed by our clock, the rest by the node's.
	begin := func(since *time.Time, holds bool, reported time.Time) {
		switch {
		case !holds:
			*since = time.Time{}
		case !since.IsZero():
		case first && !reported.IsZero() && reported.Add(time.Second).Before(now):
			*since = reported.Add(time.Second) // Timestamps are cut to whole seconds.
		default:
			*since = now
		}
	}
	begin(&h.upSince, c.Running, c.Started)
	readyAt := c.Started
	if c.Probed || readyAt.IsZero() {
		readyAt = Latest(readyAt, pod.ReadySince)
	}
	begin(&h.readySince, c.Ready, readyAt)
	return h
}

func lastPullFailure(c *Container, events []*Event) *Event {
	return newest(events, func(e *Event) bool {
		return e.Container == c.Name && e.Reason == "Failed" && strings.HasPrefix(e.Message, "Failed to pull image")
	})
}

func (h *track) assess(scene Scene, pod *Pod, c *Container, events []*Event, assessment *Assessment) finding {
	crash, hold := c.crash(pod), Hold
	if crash != nil {
		hold = min(Hold+crash.Lasted, LongestHold)
	}
	doubt, doubted := h.livenessDoubt(c, events)
	doubted = doubted && !assessment.reached(scene.Now, doubt)
	sound := c.Ready && !doubted && assessment.reached(scene.Now, h.readySince.Add(hold)) || c.Exit != nil && crash == nil
	if sound {
		h.since = time.Time{}
		if c.Running && scene.Workload.Kind == KindJob && !c.Sidecar {
			return finding{Problem: stillRunning(c)}
		}
		return finding{}
	}
	if !c.Probed && !c.Init && !pod.Ended() {
		assessment.Unsettled = true
	}

	problem := waitingProblem(c, h.pullError)
	switch {
	case problem != nil:
	// A run that has outlived the one that crashed is a fresh start, though the clock goes on.
	case crash != nil && (!c.Running || !assessment.reached(scene.Now, h.upSince.Add(hold))):
		problem = crashProblem(pod, c, crash, events)
		if scene.Workload.Kind == KindJob || pod.Ended() {
			problem.class = oftenHeals // A Job's backoffLimit decides.
		}
	case doubted, c.Running && !c.Ready && (c.Init || !pod.runsOnce() || c.Probed):
		problem = runningProblem(c, events)
	case c.Running && scene.Workload.Kind == KindJob && !c.Sidecar:
		problem = stillRunning(c)
	}
	if problem == nil || problem.class < rarelyHeals {
		return finding{Problem: problem}
	}
	if h.since.IsZero() {
		h.since = scene.Now
	}
	// Facts arrive by different feeds, so a pod may pass for new a moment too long.
	if problem.class == cannotHeal && slices.Contains(scene.Workload.Images, c.Image) {
		return finding{problem, true}
	}
	problem.incurable = problem.incurable || problem.class == cannotHeal
	start, over := scene.graceOver(h.since, problem.incurable, assessment)
	if !over || c.Running {
		return finding{Problem: problem}
	}
	return finding{problem, !problem.backsOff || scene.AtDeadline || h.tried.After(start) && !pulling(c, events)}
}

// livenessDoubt gives the time until which a container that is Ready only for
// want of a readiness probe may yet be killed by the liveness probe that it fails.
func (h *track) livenessDoubt(c *Container, events []*Event) (until time.Time, doubted bool) {
	if c.Probed || !c.Ready || c.LivenessPeriod == 0 {
		return until, false
	}
	limit := h.readySince.Add(longestDoubt)
	for _, e := range events {
		switch {
		case e.Container != c.Name || e.Last.Before(c.Started):
		case e.Reason == "Killing" && e.Last.After(c.Started):
			return limit, true
		case e.Reason == "Unhealthy" && strings.HasPrefix(e.Message, "Liveness"):
			// The next probe, and its Event, have had time to come.
			until, doubted = Latest(until, e.Last.Add(c.LivenessPeriod+Hold)), true
		}
	}
	if until.After(limit) {
		until = limit
	}
	return until, doubted
}

// pulling tells that a new pull is under way, which the pod's status does not show.
func pulling(c *Container, events []*Event) bool {
	begun := newest(events, func(e *Event) bool { return e.Container == c.Name && e.Reason == reasonPulling })
	failed := lastPullFailure(c, events)
	return strings.Contains(c.WaitingReason, "Image") && begun != nil && failed != nil && begun.Last.After(failed.Last)
}

// graceOver gives the start of the clock for a problem first seen at since.
func (s Scene) graceOver(since time.Time, incurable bool, assessment *Assessment) (start time.Time, over bool) {
	if !incurable && !s.AtDeadline {
		if s.Held {
			return time.Time{}, false
		}
		since = Latest(since, s.Released)
	}
	return since, assessment.reached(s.Now, since.Add(s.Grace))
}

// reached tells whether a moment has come, and if not asks to be woken then.
func (a *Assessment) reached(now, moment time.Time) bool {
	if !now.Before(moment) {
		return true
	}
	if a.Wake.IsZero() || moment.Before(a.Wake) {
		a.Wake = moment
	}
	return false
}

// rootCause picks the gravest problem, and of equals the one that most pods share.
func rootCause(problems []*Problem, total int, scene Scene) *Problem {
	if len(problems) == 0 {
		return nil
	}
	// "Crashed" and "is crash-looping" are stages of one problem.
	kindOf := func(p *Problem) string {
		if p.Container == nil {
			return p.Reason
		}
		return p.Reason + " " + p.Container.Name
	}
	shared := map[string]int{}
	for _, problem := range problems {
		shared[kindOf(problem)]++
	}
	root := slices.MaxFunc(problems, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(shared[kindOf(a)], shared[kindOf(b)]),
			a.recency().Compare(b.recency()), cmp.Compare(a.stage(), b.stage()))
	})
	root.affected, root.total = shared[kindOf(root)], total
	switch {
	case scene.Workload.Kind == KindPod:
	case !slices.Contains(scene.Family.New, root.Pod):
		root.scope = " in the old " + root.Pod.String() + ", which blocks the rollout and must be deleted"
		root.advice = fmt.Sprintf("an ordered StatefulSet does not replace a pod that is not ready: kubectl delete pod %s -n %s", root.Pod.Name, root.Pod.Namespace)
	case slices.Contains([]string{KindDeployment, KindStatefulSet, KindDaemonSet}, scene.Workload.Kind):
		root.scope = fmt.Sprintf(" in %d of %s", root.affected, Count(total, "new pod"))
	default:
		root.scope = fmt.Sprintf(" in %d of %s", root.affected, Count(total, "pod"))
	}
	return root
}

// stage prefers a pod that shows a crash loop to one that is on its first or second try.
func (p *Problem) stage() int {
	if p.exit != nil && !p.Container.firstTries() {
		return 1
	}
	return 0
}

// recency prefers the last try of a Job. Live pods are equal, so the first by name is shown.
func (p *Problem) recency() time.Time {
	if p.Pod.Phase == corev1.PodFailed {
		return p.Pod.Created
	}
	return time.Time{}
}
