package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// RunsToEnd tells whether a pod can succeed by itself. It cannot if any container is always restarted, by its own
// restartPolicy or else by the pod's.
func RunsToEnd(spec *corev1.PodSpec) bool {
	podEnds := spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure
	if len(spec.Containers) == 0 {
		return podEnds
	}
	return !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
		if c.RestartPolicy == nil {
			return !podEnds
		}
		return *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
	})
}
