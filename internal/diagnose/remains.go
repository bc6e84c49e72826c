package diagnose

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Remains gives the pods that are left of an object. With no UID, which is when
// the object was never seen, any object of that kind and name is meant. The
// selector, which may be nil, is that of a custom kind's /scale.
func (n *Namespace) Remains(owner Ref, selector labels.Selector) []*Pod {
	is := func(ref Ref) bool { return ref.Key == owner.Key && (owner.UID == "" || ref.UID == owner.UID) }
	var pods []*Pod
	for parent, children := range n.Pods.byParent {
		if parent == (Key{}) || selector == nil && parent != owner.Key && !slices.Contains(n.Lineage(parent), owner.Key) {
			continue
		}
		for _, pod := range children {
			set, found := n.ReplicaSets.Get(parent.Name)
			maker, made := makerOf(parent)
			switch {
			case is(pod.Owner), selector != nil && selector.Matches(labels.Set(pod.Labels)):
			case found && set.Ref == pod.Owner: // It tells whether it was orphaned or adopted.
				if !is(set.Owner) {
					continue
				}
			case !made || maker != owner.Key:
				continue
			case parent.Kind == KindReplicaSet && parent.Name != owner.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]:
				continue
			}
			pods = append(pods, pod)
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
