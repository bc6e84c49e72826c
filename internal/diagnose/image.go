package diagnose

import (
	"strings"

	"github.com/kwait/kwait/internal/workload"
)

// This file tells which image a container waits for. The kubelet reports a failure to pull an image volume as that of
// each container that mounts it, and sends the volume's Events about the pod as a whole.

func waitsForImage(c *workload.Container) bool { return strings.Contains(c.WaitingReason, "Image") }

// imageNamedIn gives the image that the messages are about: the container's own, or that of one of its volumes. The
// first message that names an image decides. If none does, it gives the container's own image.
func imageNamedIn(c *workload.Container, messages ...string) string {
	for _, message := range messages {
		named := ""
		// One name may be part of another, and a runtime puts the registry before it. So the longest wins.
		for _, image := range append([]string{c.Image}, c.VolumeImages...) {
			if len(image) > len(named) && strings.Contains(message, image) {
				named = image
			}
		}
		if named != "" {
			return named
		}
	}
	return c.Image
}

// isPullOf tells whether an event is about the pull of an image that the container needs.
func isPullOf(c *workload.Container, e *workload.Event) bool {
	if e.Reason != reasonPulling && e.Reason != reasonPulled && !isPullFailure(e) {
		return false
	}
	return e.Container == c.Name || e.Container == "" && imageNamedIn(c, e.Message) != c.Image
}

func isPullFailure(e *workload.Event) bool {
	return e.Reason == "Failed" && strings.HasPrefix(e.Message, "Failed to pull image")
}

func lastPullFailure(c *workload.Container, events []*workload.Event) *workload.Event {
	return newest(events, func(e *workload.Event) bool { return isPullOf(c, e) && isPullFailure(e) })
}

// imageInFlight gives the image that is being pulled for a container, or "". The pod's status does not show it.
func imageInFlight(c *workload.Container, events []*workload.Event) string {
	last := newest(events, func(e *workload.Event) bool { return isPullOf(c, e) })
	if last == nil || last.Reason != reasonPulling || c.Running || c.Exit != nil {
		return ""
	}
	return imageNamedIn(c, last.Message)
}

// isPullingAgain tells that a pull which has failed is being tried again.
func isPullingAgain(c *workload.Container, events []*workload.Event) bool {
	return waitsForImage(c) && lastPullFailure(c, events) != nil && imageInFlight(c, events) != ""
}
