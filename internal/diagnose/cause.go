package diagnose

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// problemIndex holds one problem for each of some pods, by kind. The zero value is empty.
type problemIndex struct {
	byKind map[problemKind]*sortedSet[*Problem]
	total  int
}

// problemKind groups the pods that have the same problem. "Crashed" and "is crash-looping" are of one kind.
type problemKind struct{ reason, container string }

// set adds a problem, or with false removes it.
func (x *problemIndex) set(problem *Problem, add bool) {
	kind := problemKind{reason: problem.Reason}
	if problem.Container != nil {
		kind.container = problem.Container.Name
	}
	if x.byKind == nil {
		x.byKind = map[problemKind]*sortedSet[*Problem]{}
	}
	if x.byKind[kind] == nil {
		x.byKind[kind] = &sortedSet[*Problem]{}
	}
	x.byKind[kind].set(problem, add)
	x.total += sign(add)
	if x.byKind[kind].len() == 0 {
		delete(x.byKind, kind)
	}
}

// rootCause gives a copy of the problem that is least likely to heal, or nil. Among equals it picks the kind that the
// most pods share. pods is the total that the message reports.
func (x *problemIndex) rootCause(pods int) *Problem {
	var root *Problem
	shared := 0
	for _, problems := range x.byKind {
		best, count := problems.first(), problems.len()
		if root == nil {
			root, shared = best, count
		}
		if cmp.Or(cmp.Compare(root.class, best.class), cmp.Compare(shared, count), best.compare(root)) < 0 {
			root, shared = best, count
		}
	}
	if root == nil {
		return nil
	}
	root = new(*root)
	root.affected, root.total = shared, pods
	return root
}

// compare puts first the problem that is the better one to show.
func (p *Problem) compare(other *Problem) int {
	return cmp.Or(
		cmp.Compare(other.class, p.class),
		other.recency().Compare(p.recency()),
		cmp.Compare(other.stage(), p.stage()),
		strings.Compare(p.Pod.Name, other.Pod.Name),
	)
}

// stage ranks a pod that shows a crash loop above a pod whose container has ended at most once.
func (p *Problem) stage() int {
	if p.exit != nil && !endedAtMostOnce(p.Container) {
		return 1
	}
	return 0
}

// recency ranks the failed pods of a Job, so that its last attempt is shown. It is zero for all other pods, so among
// those the first by name is shown.
func (p *Problem) recency() time.Time {
	if p.Pod.Phase == corev1.PodFailed {
		return p.Pod.Created
	}
	return time.Time{}
}
