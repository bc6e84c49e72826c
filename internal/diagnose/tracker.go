package diagnose

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// Hold is how long a container with no readiness probe must stay up.
	Hold = 5 * time.Second
	// LongestHold bounds the hold after a crash.
	LongestHold = 30 * time.Second
	// longestDoubt covers a default liveness probe's three failures and the time to stop.
	longestDoubt = 90 * time.Second
	// Evicted pods stay for days. Only those that died young can be why a rollout is stuck.
	recentDeath = 10 * time.Minute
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
	// EventsKnown tells that an Event which is missing has not happened.
	EventsKnown bool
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
	// mayHaveRoom tells that something has happened since a refusal which may have ended it.
	mayHaveRoom bool
}

type containerKey struct {
	pod  types.UID
	name string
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

	var problems, deaths []*Problem
	// A pod that is still starting, or starting again, may turn out healthy.
	bad, expired, hopeful, counted := 0, 0, 0, 0
	for _, pod := range scene.evidence() {
		worst := t.assessPod(scene, pod, before, &assessment)
		if pod.Discarded() && scene.Workload.Kind != KindJob && scene.Workload.Kind != KindPod {
			if worst.Problem != nil && scene.Now.Sub(pod.Created) < recentDeath {
				deaths = append(deaths, worst.Problem)
			}
			continue
		}
		if counted++; worst.Problem != nil {
			problems = append(problems, worst.Problem)
		}
		troubled := !pod.Ended() && worst.Problem != nil && worst.class >= rarelyHeals
		assessment.Troubled = assessment.Troubled || troubled
		switch {
		case pod.Ended():
		case troubled && !worst.Container.trying():
			if bad++; worst.expired {
				expired++
			}
		case pod.Ready || !scene.AtDeadline && pod.Unscheduled == "":
			hopeful++
		}
	}
	// Pods that have been replaced explain a wait only when nothing else does.
	if !slices.ContainsFunc(problems, (*Problem).IsFault) {
		problems, counted = append(problems, deaths...), counted+len(deaths)
	}
	assessment.Problem = rootCause(problems, counted, scene)
	// One bad pod among healthy ones is its node's fault rather than the rollout's.
	assessment.Fatal = expired > 0 && (bad > hopeful || assessment.Problem.class == cannotHeal)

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
	if !w.ordered || slices.ContainsFunc(pods, func(pod *Pod) bool { return !pod.Ready }) {
		return pods
	}
	for _, pod := range s.Family.Old {
		if ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-")); pod.active() && !pod.Ready && ordinal >= w.firstUpdated {
			return []*Pod{pod}
		}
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
