package revision

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// RunsOldImage tells whether a pod's container has run since before its image
// was changed. The image in the status cannot tell alone, since a runtime
// reports any one of the names that it knows an image by.
func RunsOldImage(pod *corev1.Pod, container *corev1.Container, status *corev1.ContainerStatus) bool {
	digest := parseReference(container.Image).digest
	hasDigest := digest != "" && strings.HasSuffix(status.ImageID, digest)
	if status.State.Running == nil || hasDigest || compareReferences(container.Image, status.Image) == same {
		return false
	}
	started, written := status.State.Running.StartedAt.Time, imageWritten(pod, container.Name)
	if written.IsZero() || started.Equal(written) {
		// The times are in whole seconds. A change of image restarts the container.
		return pod.Generation > 1 && status.RestartCount == 0
	}
	return started.Before(written)
}

// imageWritten gives the time of the last write by a manager that owns the container's image, or zero.
func imageWritten(pod *corev1.Pod, container string) time.Time {
	live := newLiveObject(pod)
	var latest time.Time
	for _, list := range []string{"initContainers", "containers"} {
		for _, owner := range live.ownersOf(append(pathOf("spec", list), step{name: container}, step{key: "image"})) {
			if owner.Time.After(latest) {
				latest = owner.Time.Time
			}
		}
	}
	return latest
}
