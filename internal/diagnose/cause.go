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

// problemKind is what pods can share. "Crashed" and "is crash-looping" are stages of one kind.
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

// rootCause gives a copy of the gravest problem, and of equals the one that most pods share, or nil.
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

// stage prefers a pod that shows a crash loop to one that is on its first or second try.
func (p *Problem) stage() int {
	if p.exit != nil && !endedAtMostOnce(p.Container) {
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
