package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Remains gives the pods that are left of an object. With no UID, which is when
// the object was never seen, any of that kind and name but its successor is
// meant. The selector, which may be nil, is that of a custom kind's /scale.
func (n *Namespace) Remains(owner Ref, successor types.UID, selector labels.Selector) []*Pod {
	is := func(ref Ref) bool {
		return ref.Key == owner.Key && (ref.UID == owner.UID || owner.UID == "" && ref.UID != successor)
	}
	isLeft := func(pod *Pod) bool {
		if is(pod.Owner) || selector != nil && pod.Owner.Kind != "" && selector.Matches(labels.Set(pod.Labels)) {
			return true
		}
		// A ReplicaSet that is still there tells whether it was orphaned or adopted.
		if set, found := n.ReplicaSets.Get(pod.Owner.Name); found && set.Ref == pod.Owner {
			return is(set.Owner)
		}
		return pod.isNamedFor(owner.Key)
	}
	parents := map[Key]struct{}{owner.Key: {}}
	maps.Copy(parents, n.Pods.byMaker[owner.Key])
	for set := range n.ReplicaSets.under(owner.Key) {
		parents[set.Key] = struct{}{}
	}
	candidates := maps.Keys(parents)
	if selector != nil {
		candidates = maps.Keys(n.Pods.byParent)
	}
	var pods []*Pod
	for parent := range candidates {
		for pod := range n.Pods.under(parent) {
			if isLeft(pod) {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// Lingering says how many pods there are, how far they are from gone, and where.
func Lingering(pods []*Pod, noun string) string {
	var nodes []string
	active := 0
	for _, pod := range pods {
		if pod.Node != "" {
			nodes = append(nodes, pod.Node)
		}
		if pod.active() {
			active++
		}
	}
	text := Count(len(pods), noun) + " left"
	if len(nodes) > 0 {
		text += " on " + list(nodes)
	}
	if active > 0 {
		return fmt.Sprintf("%s, %d still active", text, active)
	}
	return text + ", none active"
}

// Draining gives the old pods that a finished rollout is still to be rid of.
func (f Family) Draining(w *Workload) []*Pod {
	return slices.DeleteFunc(slices.Clone(f.Old), func(pod *Pod) bool {
		return !pod.Terminating && (pod.Ended() || w.keepsOld)
	})
}

// Selected is how the pods of a custom kind's /scale selector stand.
type Selected struct {
	// Pods are those that are neither terminating nor ended, by name.
	Pods []*Pod
	// Ready counts those that are ready, Controlled those that the object itself controls.
	Ready, Controlled int
}

// Select finds the pods of a custom kind.
func (n *Namespace) Select(owner Ref, selector labels.Selector) Selected {
	var selected Selected
	for _, pod := range n.Pods.byName {
		if !pod.active() || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		selected.Pods = append(selected.Pods, pod)
		if pod.Ready {
			selected.Ready++
		}
		if pod.Owner == owner {
			selected.Controlled++
		}
	}
	slices.SortFunc(selected.Pods, byName)
	return selected
}
