package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/workload"
)

// The kubelet sends 25 warnings about a pod, and then only one in five minutes. manyWarnings is less, since a Store
// leaves out the warnings that explain nothing.
const manyWarnings = 20

// mayBeKilledUntil gives the time until which a ready container may yet be killed by the liveness probe that it
// fails. It is zero if nothing suggests that the probe fails.
func (p *podCheck) mayBeKilledUntil(c *workload.Container, h *containerHistory) time.Time {
	probe := c.Liveness
	if !c.Ready || probe.Period == 0 {
		return time.Time{}
	}
	limit := h.readySince.Add(p.Timing.LongestLivenessWait)
	isKill := func(e *workload.Event) bool { return e.Container == c.Name && e.Reason == reasonKilling }
	if slices.ContainsFunc(p.events, func(e *workload.Event) bool { return isKill(e) && e.Last.After(c.Started) }) {
		return limit
	}
	failure := newest(p.events, func(e *workload.Event) bool {
		return failsLiveness(c, e) || isKill(e) && strings.Contains(e.Message, "liveness")
	})
	// due is when the next sign comes, if the probe still fails.
	var due time.Time
	switch {
	case failure == nil:
		return time.Time{}
	case countWarnings(p.events) >= manyWarnings:
		// No further failure may be reported, in this run or a later one. The kill will be, since its Event is Normal.
		due = workload.Latest(failure.Last, c.Started.Add(probe.InitialDelay)).Add(probe.KillsAfter)
	case isKill(failure) || failure.Last.Before(c.Started):
		return time.Time{}
	default:
		due = failure.Last.Add(probe.Period)
	}
	if until := due.Add(p.Timing.MinReady); until.Before(limit) {
		return until
	}
	return limit
}

func failsLiveness(c *workload.Container, e *workload.Event) bool {
	return e.Container == c.Name && e.Reason == reasonUnhealthy && strings.HasPrefix(e.Message, "Liveness")
}

func countWarnings(events []*workload.Event) (count int) {
	for _, e := range events {
		if e.Warning {
			count += int(e.Count)
		}
	}
	return count
}
