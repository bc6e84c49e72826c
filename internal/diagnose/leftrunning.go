package diagnose

import (
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// A pod that runs once ends only when all of its ordinary containers have. So a proxy or an agent that is not declared
// as a sidecar keeps it, and its Job, running for ever.

const nativeSidecarAdvice = " is a sidecar, make it an init container with restartPolicy: Always"

// findContainer gives the first ordinary container that passes the test, or nil. It gives nil unless the pod runs once,
// has not ended and is not restarting.
func (p *podCheck) findContainer(test func(*workload.Container) bool) *workload.Container {
	if !p.pod.RunsOnce() || p.pod.Ended() || p.pod.RestartingAll {
		return nil
	}
	for i := range p.pod.Containers {
		if c := &p.pod.Containers[i]; !c.Init && !c.Sidecar && test(c) {
			return c
		}
	}
	return nil
}

func isRunning(c *workload.Container) bool { return c.Running }

func hasSucceeded(c *workload.Container) bool {
	return c.Exit != nil && c.Exit.Final && c.Exit.Code == 0
}

// outlivesWork gives a problem if c is the first container that still runs after another has succeeded, and otherwise
// nil.
func (p *podCheck) outlivesWork(c *workload.Container) *Problem {
	done := p.findContainer(hasSucceeded)
	if done == nil || c != p.findContainer(isRunning) {
		return nil
	}
	problem := fault(reason.ContainerLeftRunning, titleOf(c)+" is still running", titleOf(done)+" has succeeded")
	problem.advice = "the pod ends only when all of its containers have; if " + c.Name + nativeSidecarAdvice
	return problem
}

// noteLeftRunning adds to a crash that another container keeps the pod running. The Job then makes no new attempt.
func (p *podCheck) noteLeftRunning(crash *Problem, c *workload.Container) {
	running := p.findContainer(isRunning)
	if running == nil || c.Exit == nil || !c.Exit.Final || c.Init || c.Sidecar {
		return
	}
	crash.detail += "; " + titleOf(running) + " keeps the pod running"
	if crash.advice == "" {
		crash.advice = "if " + running.Name + nativeSidecarAdvice
	}
	// If only a helper has failed, the main container may yet end, and the Job's next attempt may succeed.
	if c.Name == p.pod.Main || p.Workload.LastAttempt {
		crash.class, crash.backsOff, crash.incurable = rarelyHeals, false, true
	}
}
