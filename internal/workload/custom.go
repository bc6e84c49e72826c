package workload

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// DescribeCustom gives the traits and the reads of a custom kind that has pods.
func DescribeCustom() *Descriptor {
	return &Descriptor{
		Traits: Traits{RollsOut: true, HasRevisions: true, ProbesInPods: true},
		Reads:  podsAnd(), ReadsOnDelete: []Read{{Resource: Pods}, {ReplicaSets, true}},
	}
}

// Custom gives a workload whose pods are those with podLabels, whoever owns them. With no podLabels, its pods are those
// that it controls, itself or through ReplicaSets. A pod is current if it has the revisionLabels and a container with
// the image. Either may be empty. If both are, the pods can explain a wait but cannot fail it.
//
// Unprobed and HasLiveness are set, since only the pods can show otherwise.
func Custom(ref Ref, podLabels, revisionLabels map[string]string, image string, wanted int32) *Workload {
	w := &Workload{
		Ref: ref, Descriptor: DescribeCustom(), Labels: podLabels, Wanted: wanted, Unprobed: true, HasLiveness: true,
		revision: fmt.Sprintf("%q %q", revisionLabels, image),
	}
	if len(revisionLabels) == 0 && image == "" {
		w.Traits = Traits{ExplainsOnly: true, ProbesInPods: true}
	}
	revision := labels.SelectorFromValidatedSet(revisionLabels)
	hasImage := func(c Container) bool { return sameImage(image, c.Image) }
	ofRevision := func(pod *Pod) bool {
		runsImage := image == "" || slices.ContainsFunc(pod.Containers, hasImage)
		return runsImage && revision.Matches(labels.Set(pod.Labels))
	}
	if len(podLabels) == 0 {
		w.Reads = podsAnd(Read{Resource: ReplicaSets})
		w.pods = func(store *Store, _ *Workload) selection { return controlledThroughSets(store, w, ofRevision) }
		return w
	}
	selector := labels.SelectorFromValidatedSet(podLabels)
	w.dependsOn = []Key{Pods.Key()}
	hasLabels := func(pod *Pod) bool { return selector.Matches(labels.Set(pod.Labels)) }
	w.pods = fixedSelection(w.dependsOn, fmt.Sprintf("%q %s", podLabels, w.revision), w.memberIf(hasLabels, ofRevision))
	return w
}

func controlledThroughSets(store *Store, w *Workload, ofRevision func(*Pod) bool) selection {
	controllers, isOwn := []Key{w.Key}, map[Ref]bool{w.Ref: true}
	for _, set := range store.replicaSets.byParent[w.Key] {
		controllers = append(controllers, set.Key)
		isOwn[set.Ref] = set.Owner == w.Ref
	}
	return selection{
		controllers: controllers, fingerprint: w.revision + fingerprintOf(isOwn),
		member: w.memberIf(func(pod *Pod) bool { return isOwn[pod.Owner] }, ofRevision),
	}
}

// sameImage allows for admission, which may move an image to a mirror or pin its digest.
func sameImage(wanted, live string) bool {
	if _, digest, pinned := strings.Cut(wanted, "@"); pinned {
		return strings.HasSuffix(live, "@"+digest)
	}
	live, _, _ = strings.Cut(live, "@")
	return path.Base(wanted) == path.Base(live)
}

// Selected gives a workload whose pods are the active ones that match a selector, such as that of its /scale.
func Selected(ref Ref, selector labels.Selector, wanted int32) *Workload {
	w := explainedBy(ref, []Key{Pods.Key()}, selector.String(), func(pod *Pod) bool {
		return pod.Active() && selector.Matches(labels.Set(pod.Labels))
	})
	w.Wanted = wanted
	// Only a selector of equalities can narrow the read of pods.
	if set, err := labels.ConvertSelectorToLabelsMap(selector.String()); err == nil {
		w.Labels = set
	}
	return w
}

// OwnedBy gives a workload whose pods are those that any of the owners controls.
func OwnedBy(ref Ref, owners []Ref) *Workload {
	keys, isOwner := make([]Key, len(owners)), make(map[Ref]bool, len(owners))
	for i, owner := range owners {
		keys[i], isOwner[owner] = owner.Key, true
	}
	return explainedBy(ref, keys, fingerprintOf(isOwner), func(pod *Pod) bool { return isOwner[pod.Owner] })
}

func explainedBy(ref Ref, controllers []Key, fingerprint string, belongs func(*Pod) bool) *Workload {
	w := &Workload{Ref: ref, Descriptor: DescribeCustom(), dependsOn: controllers}
	w.Traits = Traits{ExplainsOnly: true, ProbesInPods: true}
	w.pods = fixedSelection(controllers, fingerprint, w.memberIf(belongs, anyPod))
	return w
}

func fixedSelection(controllers []Key, fingerprint string, member func(*Pod) Member) func(*Store, *Workload) selection {
	return func(*Store, *Workload) selection {
		return selection{controllers: controllers, member: member, fingerprint: fingerprint}
	}
}
