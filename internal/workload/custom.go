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

// Custom is an object whose pods are those with podLabels, whoever owns them. A pod is current if it has the
// revisionLabels and a container with the image, of which either may be empty. If both are, the pods only explain.
// Unprobed and HasLiveness are set, since only the pods can show otherwise.
func Custom(ref Ref, podLabels, revisionLabels map[string]string, image string, wanted int32) *Workload {
	w := &Workload{
		Ref: ref, Descriptor: DescribeCustom(), Labels: podLabels, Wanted: wanted,
		Unprobed: true, HasLiveness: true, dependsOn: []Key{Pods.Key()},
	}
	if len(revisionLabels) == 0 && image == "" {
		w.Traits = Traits{ExplainsOnly: true, ProbesInPods: true}
	}
	selector, revision := labels.SelectorFromValidatedSet(podLabels), labels.SelectorFromValidatedSet(revisionLabels)
	hasImage := func(c Container) bool { return sameImage(image, c.Image) }
	member := func(pod *Pod) Member {
		if selector.Empty() || !selector.Matches(labels.Set(pod.Labels)) {
			return Member{}
		}
		ofRevision := revision.Matches(labels.Set(pod.Labels))
		return w.member(pod, ofRevision && (image == "" || slices.ContainsFunc(pod.Containers, hasImage)))
	}
	w.pods = fixedSelection(w.dependsOn, member, fmt.Sprintf("%q %q %q", podLabels, revisionLabels, image))
	return w
}

// sameImage allows for admission, which may move an image to a mirror or pin its digest.
func sameImage(wanted, live string) bool {
	if _, digest, pinned := strings.Cut(wanted, "@"); pinned {
		return strings.HasSuffix(live, "@"+digest)
	}
	live, _, _ = strings.Cut(live, "@")
	return path.Base(wanted) == path.Base(live)
}

// Selected is an object whose pods are the active ones that match a selector, such as that of its /scale.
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

// OwnedBy is an object whose pods are those that any of the owners controls.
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
	member := func(pod *Pod) Member {
		if !belongs(pod) {
			return Member{}
		}
		return w.member(pod, true)
	}
	w.pods = fixedSelection(controllers, member, fingerprint)
	return w
}

func fixedSelection(controllers []Key, member func(*Pod) Member, fingerprint string) func(*Store, *Workload) selection {
	return func(*Store, *Workload) selection {
		return selection{controllers: controllers, member: member, fingerprint: fingerprint}
	}
}
