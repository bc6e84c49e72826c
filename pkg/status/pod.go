package status

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/reason"
)

func pod(p *corev1.Pod, _ Options) Verdict {
	// The two last phases are final, whatever the generation.
	switch p.Status.Phase {
	case corev1.PodSucceeded:
		return current(reason.Completed, "completed")
	case corev1.PodFailed:
		return failed(p.Status.Reason, withDetail("failed", podFailure(&p.Status)))
	case corev1.PodUnknown:
		return waiting(reason.NotReady, "its node does not report on it")
	}
	ready := podCondition(p, corev1.PodReady)
	if behind(p.Status.ObservedGeneration, p.Generation) || behind(ready.ObservedGeneration, p.Generation) {
		return waiting(reason.Stale, fmt.Sprintf("generation %d not yet seen by its kubelet", p.Generation))
	}
	if scheduled := podCondition(p, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return waiting(reason.Pending, withDetail("not scheduled", scheduled.Message))
	}
	if p.Status.Phase != corev1.PodRunning {
		return waiting(reason.Pending, withDetail("pending", stoppedContainer(&p.Status)))
	}
	if p.Spec.RestartPolicy == corev1.RestartPolicyNever || p.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		return waiting(reason.Running, withDetail("running, not yet finished", stoppedContainer(&p.Status)))
	}
	// A container can be reported dead before the Ready condition follows.
	if stopped := stoppedContainer(&p.Status); stopped != "" && (ready.Status != corev1.ConditionTrue || slices.ContainsFunc(p.Status.ContainerStatuses, isStopped)) {
		return waiting(reason.NotReady, "not ready: "+stopped)
	}
	if ready.Status != corev1.ConditionTrue {
		return waiting(reason.NotReady, withDetail("running, not ready", ready.Message))
	}
	return current(reason.Ready, "ready")
}

// podCondition gives the zero condition if there is none of that type.
func podCondition(p *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, c := range p.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return corev1.PodCondition{}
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
	text := "container " + c.Name
	if end := c.State.Terminated; end != nil {
		text, why = fmt.Sprintf("%s exited with code %d", text, end.ExitCode), end.Reason
	} else {
		text, why = text+" is waiting", c.State.Waiting.Reason
	}
	if why == "" || why == "Error" || why == "Completed" {
		return text
	}
	return text + " (" + why + ")"
}

// podFailure prefers the pod's own message: after an eviction, the exit codes are only its effect.
func podFailure(s *corev1.PodStatus) string {
	if s.Reason != "" {
		return withDetail(s.Reason, s.Message)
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
