package diagnose

import (
	"cmp"
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// containerHistory is what is remembered of one container. The zero value is a container not seen before.
type containerHistory struct {
	// last is the container's state at the last assessment.
	last *workload.Container
	// since is when the container's present problem was first seen, or zero. The grace period is counted from it.
	since time.Time
	// tried is when the latest attempt to pull or run was first seen.
	tried               time.Time
	readySince, upSince time.Time
	// firstStarted is when the container's first run began, if that was seen.
	firstStarted time.Time
	// pullError is kept because an older kubelet drops it while backing off.
	pullError string
}

// observe notes what has changed since the last assessment.
func (h *containerHistory) observe(p *podCheck, c *workload.Container) {
	first := h.last == nil
	switch {
	case first:
		h.tried = p.Now
	case c.Restarts != h.last.Restarts:
		h.tried, h.readySince, h.upSince = p.Now, time.Time{}, time.Time{}
	case c.WaitingReason == reason.ErrImagePull && h.last.WaitingReason != reason.ErrImagePull:
		h.tried = p.Now
	}
	h.last = c
	if exit := cmp.Or(c.Exit, c.LastExit); c.Restarts == 0 && exit != nil {
		h.firstStarted = exit.Finished.Add(-exit.Lasted)
	} else if c.Restarts == 0 {
		h.firstStarted = c.Started
	}

	failure := lastPullFailure(c, p.events)
	if failure != nil {
		h.tried = workload.Latest(h.tried, failure.Seen)
	}
	switch {
	// The Event of a failed pull arrives before the pod's status shows it, but the kubelet drops Events when there are
	// many. So the status is preferred while it has the error.
	case c.WaitingReason == reason.ErrImagePull && c.WaitingMessage != "":
		h.pullError = c.WaitingMessage
	case failure != nil:
		h.pullError = failure.Message
	case waitsForImage(c) && innermost(c.WaitingMessage) != "":
		h.pullError = c.WaitingMessage
	}

	readyAt := c.Started
	if c.Probed || readyAt.IsZero() {
		readyAt = workload.Latest(readyAt, p.pod.ReadySince)
	}
	// A change that is seen during the wait is timed by the local clock. Only the state at first sight is timed by the
	// node's timestamps.
	started, becameReady := p.Now, p.Now
	if first {
		started, becameReady = reportedBy(c.Started, p.Now), reportedBy(readyAt, p.Now)
	}
	h.upSince = periodStart(h.upSince, c.Running, started)
	h.readySince = periodStart(h.readySince, c.Ready, becameReady)
}

// periodStart gives the start of the period for which a state has held, or zero if it does not hold.
func periodStart(before time.Time, holds bool, ifNew time.Time) time.Time {
	switch {
	case !holds:
		return time.Time{}
	case before.IsZero():
		return ifNew
	default:
		return before
	}
}

// reportedBy gives the latest time, up to now, that a timestamp can stand for. Kubernetes cuts timestamps to whole
// seconds.
func reportedBy(timestamp, now time.Time) time.Time {
	if bound := timestamp.Add(time.Second); !timestamp.IsZero() && bound.Before(now) {
		return bound
	}
	return now
}
