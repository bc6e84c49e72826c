package diagnose

import (
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// A pod that runs once ends only when all of its ordinary containers have. So a proxy or an agent that is not declared
// as a sidecar keeps it, and its Job, running for ever.

const nativeSidecarAdvice = " is a sidecar, make it an init container with restartPolicy: Always"

// findContainer gives the first ordinary container of a live pod that runs once, of those that pass the test, or nil.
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

// outlivesWork is for a container that runs on after another has succeeded. It is nil for any other.
func (p *podCheck) outlivesWork(c *workload.Container) *Problem {
	done := p.findContainer(hasSucceeded)
	if done == nil || c != p.findContainer(isRunning) {
		return nil
	}
	problem := fault(reason.ContainerLeftRunning, titleOf(c)+" is still running", titleOf(done)+" has succeeded")
	problem.advice = "the pod ends only when all of its containers have; if " + c.Name + nativeSidecarAdvice
	return problem
}

// noteLeftRunning adds to the crash of a container that its pod lives on, so that no other attempt is made.
func (p *podCheck) noteLeftRunning(crash *Problem, c *workload.Container) {
	running := p.findContainer(isRunning)
	if running == nil || c.Exit == nil || !c.Exit.Final || c.Init || c.Sidecar {
		return
	}
	crash.detail += "; " + titleOf(running) + " keeps the pod running"
	if crash.advice == "" {
		crash.advice = "if " + running.Name + nativeSidecarAdvice
	}
	// If it is a helper that failed, the main container may yet end, and a later attempt succeed.
	if c.Name == p.pod.Main || p.Workload.LastAttempt {
		crash.class, crash.backsOff, crash.incurable = rarelyHeals, false, true
	}
}
