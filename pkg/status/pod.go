package status

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

func pod(p *corev1.Pod, _ Options) Verdict {
	// Succeeded and Failed are final, whatever the generation.
	switch p.Status.Phase {
	case corev1.PodSucceeded:
		// A pod that must keep running has this phase if its node stops it, and its containers exit with 0 on SIGTERM.
		if p.Spec.RestartPolicy != "" && !kinds.RunsToEnd(&p.Spec) {
			return failed(cmp.Or(p.Status.Reason, reason.Stopped), text.Join("stopped by its node", disruption(p)))
		}
		return current(reason.Completed, "completed")
	case corev1.PodFailed:
		return failed(p.Status.Reason, text.Join("failed", podFailure(&p.Status)))
	case corev1.PodUnknown:
		return waiting(reason.NotReady, "its node does not report on it")
	}
	ready := kinds.FindCondition(p.Status.Conditions, corev1.PodReady)
	if kinds.IsBehind(p.Status.ObservedGeneration, p.Generation) ||
		kinds.IsBehind(ready.ObservedGeneration, p.Generation) {
		return waiting(reason.Stale, fmt.Sprintf("generation %d not yet seen by its kubelet", p.Generation))
	}
	if c := kinds.FindCondition(p.Status.Conditions, corev1.PodScheduled); c.Status == metav1.ConditionFalse {
		return waiting(reason.Pending, text.Join("not scheduled", c.Message))
	}
	if p.Status.Phase != corev1.PodRunning {
		return waiting(reason.Pending, text.Join("pending", stoppedContainer(&p.Status)))
	}
	if kinds.RunsToEnd(&p.Spec) {
		return waiting(reason.Running, text.Join("running, not yet finished", stoppedContainer(&p.Status)))
	}
	// A container can be reported dead before the Ready condition follows.
	isDown := !ready.IsTrue() || slices.ContainsFunc(p.Status.ContainerStatuses, isStopped) ||
		slices.ContainsFunc(p.Status.InitContainerStatuses, isStopped) // Only a sidecar gives a message here.
	if stopped := stoppedContainer(&p.Status); stopped != "" && isDown {
		return waiting(reason.NotReady, "not ready: "+stopped)
	}
	if !ready.IsTrue() {
		return waiting(reason.NotReady, text.Join("running, not ready", ready.Message))
	}
	if old := oldContainer(p); old != "" {
		return waiting(reason.Updating, old)
	}
	if resize := unfinishedResize(p); resize != "" {
		return waiting(reason.Resizing, resize)
	}
	return current(reason.Ready, "ready")
}

func disruption(p *corev1.Pod) string {
	return cmp.Or(p.Status.Message, kinds.FindCondition(p.Status.Conditions, corev1.DisruptionTarget).Message)
}

// oldContainer describes a container that was started before its image was changed, or is empty.
// The kubelet reports the new generation at once, and the pod stays Ready until the container stops.
func oldContainer(p *corev1.Pod) string {
	if p.Generation == 1 {
		return ""
	}
	for container, status := range runningContainers(p) {
		if revision.RunsOldImage(p, container, status) {
			return fmt.Sprintf("container %s still runs %s, not %s", container.Name, status.Image, container.Image)
		}
	}
	return ""
}

// runningContainers gives the spec and the status of each running container, init containers first.
func runningContainers(p *corev1.Pod) iter.Seq2[*corev1.Container, *corev1.ContainerStatus] {
	return func(yield func(*corev1.Container, *corev1.ContainerStatus) bool) {
		statuses := slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
		for _, container := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
			i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container.Name })
			if i >= 0 && statuses[i].State.Running != nil && !yield(&container, &statuses[i]) {
				return
			}
		}
	}
}

func isStopped(c corev1.ContainerStatus) bool {
	return c.State.Waiting != nil || c.State.Terminated != nil
}

// stoppedContainer describes the first container that holds the pod up, or is empty.
func stoppedContainer(s *corev1.PodStatus) string {
	for _, c := range s.InitContainerStatuses {
		if done := c.State.Terminated; done != nil && done.ExitCode == 0 || c.Ready {
			continue
		}
		if c.State.Running != nil {
			return "init container " + c.Name + " is running"
		}
		if isStopped(c) {
			return "init " + containerState(c)
		}
	}
	if i := slices.IndexFunc(s.ContainerStatuses, isStopped); i >= 0 {
		return containerState(s.ContainerStatuses[i])
	}
	return ""
}

func containerState(c corev1.ContainerStatus) string {
	var why string
	state := "container " + c.Name
	if end := c.State.Terminated; end != nil {
		state, why = fmt.Sprintf("%s exited with code %d", state, end.ExitCode), end.Reason
	} else {
		state, why = state+" is waiting", c.State.Waiting.Reason
	}
	if why == "" || why == "Error" || why == "Completed" {
		return state
	}
	return state + " (" + why + ")"
}

// podFailure prefers the pod's own message: after an eviction, the exit codes are only its effect.
func podFailure(s *corev1.PodStatus) string {
	if s.Reason != "" {
		return text.Join(s.Reason, s.Message)
	}
	exited := func(c corev1.ContainerStatus) bool {
		return c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
	}
	// Main containers come first, as a sidecar is killed when they end.
	if i := slices.IndexFunc(s.ContainerStatuses, exited); i >= 0 {
		return containerState(s.ContainerStatuses[i])
	}
	if i := slices.IndexFunc(s.InitContainerStatuses, exited); i >= 0 {
		return "init " + containerState(s.InitContainerStatuses[i])
	}
	return s.Message
}
