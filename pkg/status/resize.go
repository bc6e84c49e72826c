package status

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
)

// The kernel takes no CPU limit below 10m, and no request below 2m or above 256 cores. A runtime reports the bound.
const (
	leastMilliCPU = 10
	mostMilliCPU  = 256_000
)

// unfinishedResize describes an in-place resize that the running containers do not have yet, or is empty. The pod stays
// Ready throughout one.
func unfinishedResize(p *corev1.Pod) string {
	pending := kinds.FindCondition(p.Status.Conditions, corev1.PodResizePending)
	inProgress := kinds.FindCondition(p.Status.Conditions, corev1.PodResizeInProgress)
	old := oldResources(p)
	switch {
	case pending.IsTrue():
		state := strings.ToLower(cmp.Or(pending.Reason, "pending"))
		return text.Clauses(text.Join("its resize is "+state, pending.Message), old)
	case inProgress.IsTrue() && inProgress.Reason == corev1.PodReasonError:
		return text.Clauses(text.Join("its resize keeps failing", inProgress.Message), old)
	case inProgress.IsTrue() || p.Status.Resize == corev1.PodResizeStatusInProgress:
		return text.Clauses("its resize is in progress", old)
	case p.Status.Resize != "": // Before Kubernetes 1.33 this field stood for the conditions.
		return text.Clauses("its resize is "+strings.ToLower(string(p.Status.Resize)), old)
	default:
		return old
	}
}

// oldResources describes a running container or sidecar that has other resources than its spec asks for, or is empty.
// It tells of a resize that the kubelet has set no condition for yet.
func oldResources(p *corev1.Pod) string {
	// A node may adjust what it gives a container, so a difference counts only once the spec has been changed.
	if p.Generation < 2 {
		return ""
	}
	for container, status := range runningContainers(p) {
		if old := otherResources(&container.Resources, status); old != "" {
			return "container " + container.Name + " still has " + old
		}
	}
	return ""
}

// otherResources gives "a memory limit of 64Mi, not 128Mi". What a cluster does not report is no difference.
func otherResources(wanted *corev1.ResourceRequirements, container *corev1.ContainerStatus) string {
	actual := cmp.Or(container.Resources, &corev1.ResourceRequirements{})
	return cmp.Or(
		otherAmount("limit", wanted.Limits, actual.Limits),
		otherAmount("request", wanted.Requests, actual.Requests),
		otherAmount("request", wanted.Requests, container.AllocatedResources))
}

// otherAmount compares the two resources that can be resized.
func otherAmount(what string, wanted, actual corev1.ResourceList) string {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		want, isWanted := wanted[name]
		has, isReported := actual[name]
		if isWanted && isReported && !want.IsZero() && effective(name, want) != effective(name, has) {
			return fmt.Sprintf("a %s %s of %s, not %s", name, what, &has, &want)
		}
	}
	return ""
}

// effective is an amount as a runtime can apply it.
func effective(name corev1.ResourceName, amount resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return min(max(amount.MilliValue(), leastMilliCPU), mostMilliCPU)
	}
	return amount.Value()
}
