package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/workload"
)

// Progress tells a slow rollout from one that has stalled.
type Progress struct {
	// Mark rises when the pods get further than they have ever been, and never falls. So a crash loop, or the
	// replacement of an evicted pod, does not raise it.
	Mark int
	// Pulling tells that an image is being pulled for a container that has yet to run. Nothing shows how far a pull has
	// got, and it may fail again, so only a finished pull raises Mark.
	Pulling bool
}

// highWater holds the furthest that the rollout of one revision has got.
type highWater struct {
	known bool
	// steps is the highest total of podCheck.steps so far. oldPods and allPods are the lowest counts so far.
	steps, oldPods, allPods int
}

// advance records the present counts, and reports whether any of them is better than ever before.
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

// steps counts the milestones that the pod has reached, such as being scheduled, a finished pull or a ready container.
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
