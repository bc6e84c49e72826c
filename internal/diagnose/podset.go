package diagnose

import (
	"fmt"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// PodSet counts pods that have to be gone before a wait ends. A nil PodSet is empty.
type PodSet struct {
	total, active int
	podsOnNode    map[string]int
	nodes         nodeNames
}

func (s *PodSet) count(pod *workload.Pod, change int) {
	s.total += change
	countIf(&s.active, change, pod.Active())
	if pod.Node == "" {
		return
	}
	if s.podsOnNode == nil {
		s.podsOnNode = map[string]int{}
	}
	s.podsOnNode[pod.Node] += change
	s.nodes.set(nodeName(pod.Node), s.podsOnNode[pod.Node] > 0)
	if s.podsOnNode[pod.Node] == 0 {
		delete(s.podsOnNode, pod.Node)
	}
}

// Len gives the number of pods.
func (s *PodSet) Len() int {
	if s == nil {
		return 0
	}
	return s.total
}

// Describe says how many pods are left, on which nodes, and how many are still active. The set must not be nil.
func (s *PodSet) Describe(noun string) string {
	left := text.Count(s.total, noun) + " left"
	if s.nodes.len() > 0 {
		left += " on " + s.nodes.list()
	}
	if s.active > 0 {
		return fmt.Sprintf("%s, %d still active", left, s.active)
	}
	return left + ", none active"
}

// RemainingPods follows the pods that are left of a deleted object. The zero value is ready for use.
type RemainingPods struct {
	members workload.Members
	pods    PodSet
}

// Update gives the pods that are left now. The result is valid until the next call.
func (r *RemainingPods) Update(store *workload.Store, owner workload.Deleted) *PodSet {
	r.members.Update(store, owner, func(before, after workload.Member) {
		if before.Pod != nil {
			r.pods.count(before.Pod, -1)
		}
		if after.Pod != nil {
			r.pods.count(after.Pod, 1)
		}
	})
	return &r.pods
}

type nodeName string

func (n nodeName) compare(other nodeName) int { return strings.Compare(string(n), string(other)) }

type nodeNames struct{ sortedSet[nodeName] }

func (n *nodeNames) list() string {
	return text.ListSorted(n.all(), n.len())
}
