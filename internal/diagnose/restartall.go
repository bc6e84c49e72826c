package diagnose

import (
	"slices"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// restartTrigger is the exit that was last seen to match a RestartAllContainers rule. The kubelet shows it only for a
// moment, and then gives every container the same made-up exit.
type restartTrigger struct {
	container string
	exit      *workload.Exit
}

func (t *restartTrigger) observe(pod *workload.Pod) {
	for i := range pod.Containers {
		// Containers that are being killed may match a rule too, but end later.
		c := &pod.Containers[i]
		if c.Exit == nil || !c.Exit.RestartsAll {
			continue
		}
		if !t.endedBefore(pod, c.Exit) {
			*t = restartTrigger{c.Name, c.Exit}
		}
	}
}

// endedBefore tells that the trigger's container is still down, and that it exited no later than the given exit.
func (t *restartTrigger) endedBefore(pod *workload.Pod, exit *workload.Exit) bool {
	return slices.ContainsFunc(pod.Containers, func(c workload.Container) bool {
		return c.Name == t.container && c.Exit != nil && c.Exit.RestartsAll && !c.Exit.Finished.After(exit.Finished)
	})
}

// suspects gives the containers that may have restarted the pod.
func (t *restartTrigger) suspects(pod *workload.Pod) []string {
	if t.exit != nil {
		return []string{t.container}
	}
	var names []string
	for i := range pod.Containers {
		if pod.Containers[i].CanRestartAll {
			names = append(names, pod.Containers[i].Name)
		}
	}
	return names
}

// blame gives the exit to report for a container while all containers restart. It gives nil for a container that did
// not cause the restart.
func (t *restartTrigger) blame(pod *workload.Pod, c *workload.Container, exit *workload.Exit) *workload.Exit {
	suspects := t.suspects(pod)
	switch {
	case len(suspects) > 0 && suspects[0] != c.Name:
		return nil
	case t.exit != nil:
		return t.exit
	default:
		return exit
	}
}

// describe rewords the crash of the container that is blamed.
func (t *restartTrigger) describe(problem *Problem, pod *workload.Pod, c *workload.Container) {
	problem.Reason, problem.subject = workload.ReasonRestartingAll, titleOf(c)+" exits and restarts all containers"
	problem.runRemoved = true
	if t.exit != nil {
		return
	}
	// The real exit was never seen, and the kubelet has made up the exit code.
	problem.detail, problem.advice, problem.exitUnknown = text.Count(c.Restarts, "restart"), "", true
	if suspects := t.suspects(pod); len(suspects) > 1 {
		problem.subject = "one of the containers " + text.List(suspects) + " exits and restarts all containers"
	}
}
