package diagnose

import (
	"slices"
	"strings"
	"time"
)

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
	// waitingFor is the waitingProblem of that state of the container.
	container  *Container
	waitingFor *Problem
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

	pullError := h.pullError
	if failure := lastPullFailure(c, events); failure != nil {
		h.tried, h.pullError = Latest(h.tried, failure.Seen), failure.Message
	} else if c != h.container && strings.Contains(c.WaitingReason, "Image") && innermost(c.WaitingMessage) != "" {
		h.pullError = c.WaitingMessage
	}
	// A failure's Event is ahead of the pod's status, but Events are dropped when there are many.
	if c.WaitingReason == reasonErrImagePull && c.WaitingMessage != "" {
		h.pullError = c.WaitingMessage
	}

	// Reading a runtime's message is too slow to do for every pod at each change to one.
	if c != h.container || h.pullError != pullError {
		h.container, h.waitingFor = c, waitingProblem(c, h.pullError)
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

func lastPull(c *Container, events []*Event) *Event {
	return newest(events, func(e *Event) bool { return e.Container == c.Name && e.Reason == reasonPulling })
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

	var problem *Problem
	switch {
	case h.waitingFor != nil:
		problem = new(*h.waitingFor)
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
	case !c.Running && c.trying() && lastPull(c, events) != nil:
		problem = &Problem{Reason: reasonPulling, subject: "image " + c.Image + " is still being pulled"}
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
	if !over || c.trying() {
		return finding{Problem: problem}
	}
	if problem.exit == nil && !scene.EventsKnown {
		start = start.Add(scene.Grace) // Only an Event shows a pull under way, so one must be seen to fail now.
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
	begun, failed := lastPull(c, events), lastPullFailure(c, events)
	return strings.Contains(c.WaitingReason, "Image") && begun != nil && failed != nil && begun.Last.After(failed.Last)
}
