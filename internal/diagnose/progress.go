package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/workload"
)

// Progress tells a slow rollout from one that has stalled.
type Progress struct {
	// Mark rises when the pods get further than they have been, and never falls. To regain lost ground, as a crash
	// loop or the replacement of an evicted pod does, is no progress.
	Mark int
	// Pulling tells that an image is being pulled for a container that has yet to run. Nothing shows how far a pull
	// has got. It may be one more try that fails, so it is the success that raises Mark.
	Pulling bool
}

// highWater holds the best that one revision has reached.
type highWater struct {
	known bool
	// steps is the most that the current pods have taken. oldPods and allPods are the fewest that there have been.
	steps, oldPods, allPods int
}

// advance reports whether any of the marks was beaten.
func (h *highWater) advance(steps int, pods *OwnedPods) bool {
	before, old := *h, pods.draining.Len()
	all := old + pods.counts.Active
	if before.known {
		*h = highWater{true, max(h.steps, steps), min(h.oldPods, old), min(h.allPods, all)}
	} else {
		*h = highWater{true, steps, old, all}
	}
	return *h != before
}

// steps counts what the pod has achieved.
func (p *podCheck) steps() int {
	pod := p.pod
	if pod.Discarded() {
		return 0
	}
	steps := 1
	countIf(&steps, 1, pod.Scheduled)
	for i := range pod.Containers {
		c := &pod.Containers[i]
		for _, pull := range p.pullsOf(c) {
			countIf(&steps, 1, !pull.End.IsZero())
		}
		succeeded := c.Exit != nil && c.Exit.Code == 0 && (c.Init || pod.RunsOnce())
		countIf(&steps, 1, hasRun(*c))
		countIf(&steps, 1, c.Ready || succeeded)
		countIf(&steps, 1, succeeded)
	}
	countIf(&steps, 1, pod.Ready || pod.Phase == corev1.PodSucceeded)
	return steps
}

func (p *podCheck) isPulling() bool {
	return !p.pod.Ended() && slices.ContainsFunc(p.pod.Containers, func(c workload.Container) bool {
		return !hasRun(c) && imageInFlight(&c, p.events) != ""
	})
}
