package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// rootCause picks the gravest problem, and of equals the one that most pods share.
func rootCause(problems []*Problem, total int, scene Scene) *Problem {
	if len(problems) == 0 {
		return nil
	}
	// "Crashed" and "is crash-looping" are stages of one problem.
	kindOf := func(p *Problem) string {
		if p.Container == nil {
			return p.Reason
		}
		return p.Reason + " " + p.Container.Name
	}
	shared := map[string]int{}
	for _, problem := range problems {
		shared[kindOf(problem)]++
	}
	root := slices.MaxFunc(problems, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(shared[kindOf(a)], shared[kindOf(b)]),
			a.recency().Compare(b.recency()), cmp.Compare(a.stage(), b.stage()))
	})
	root.affected, root.total = shared[kindOf(root)], total
	switch {
	case scene.Workload.Kind == KindPod:
	case !slices.Contains(scene.Family.New, root.Pod):
		root.scope = " in the old " + root.Pod.String() + ", which blocks the rollout and must be deleted"
		root.advice = fmt.Sprintf("an ordered StatefulSet does not replace a pod that is not ready: kubectl delete pod %s -n %s", root.Pod.Name, root.Pod.Namespace)
	case slices.Contains([]string{KindDeployment, KindStatefulSet, KindDaemonSet}, scene.Workload.Kind):
		root.scope = fmt.Sprintf(" in %d of %s", root.affected, Count(total, "new pod"))
	default:
		root.scope = fmt.Sprintf(" in %d of %s", root.affected, Count(total, "pod"))
	}
	return root
}

// stage prefers a pod that shows a crash loop to one that is on its first or second try.
func (p *Problem) stage() int {
	if p.exit != nil && !p.Container.firstTries() {
		return 1
	}
	return 0
}

// recency prefers the last try of a Job. Live pods are equal, so the first by name is shown.
func (p *Problem) recency() time.Time {
	if p.Pod.Phase == corev1.PodFailed {
		return p.Pod.Created
	}
	return time.Time{}
}
