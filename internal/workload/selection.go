package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

// This file says, for each built-in kind, which pods are a workload's and which of them are current.

func (w *Workload) selectPods(store *Store) selection {
	selected := w.pods(store, w)
	selected.fingerprint += fmt.Sprint(" ", w.UID, w.keepsOld, w.ordered, w.firstUpdated)
	return selected
}

// member gives the role of a pod that is known to be the workload's.
func (w *Workload) member(pod *Pod, ofRevision bool) Member {
	switch {
	case pod.Terminating:
		return Member{Pod: pod, Role: Old, OfRevision: ofRevision}
	case ofRevision:
		return Member{Pod: pod, Role: Current, OfRevision: true}
	}
	member := Member{Pod: pod, Role: Old}
	if w.keepsOld {
		member.Role = Kept
	}
	if w.ordered && pod.Active() && !pod.Ready {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-"))
		member.Blocks = ordinal >= w.firstUpdated
	}
	return member
}

// memberIf gives a selection's member function, for a workload whose pods are those that pass belongs.
func (w *Workload) memberIf(belongs, ofRevision func(*Pod) bool) func(*Pod) Member {
	return func(pod *Pod) Member {
		if !belongs(pod) {
			return Member{}
		}
		return w.member(pod, ofRevision(pod))
	}
}

func anyPod(*Pod) bool { return true }

func barePod(_ *Store, w *Workload) selection {
	return selection{
		bare: w.Pod, owners: []Ref{w.Ref},
		member: func(pod *Pod) Member { return Member{Pod: pod, Role: Current, OfRevision: true} },
	}
}

func controlledPods(_ *Store, w *Workload) selection { return controlledBy(w, "", anyPod) }

func statefulSetPods(_ *Store, w *Workload) selection {
	return controlledBy(w, w.revision, func(pod *Pod) bool {
		return pod.Labels[appsv1.StatefulSetRevisionLabel] == w.revision
	})
}

func daemonSetPods(store *Store, w *Workload) selection {
	newest := &Revision{}
	for _, revision := range store.controllerRevisions.byParent[w.Key] {
		if revision.Owner.UID == w.UID && revision.number > newest.number {
			newest = revision
		}
	}
	// The controller accepts either label. After a rollback only the hash matches.
	return controlledBy(w, newest.hash+" "+w.revision, func(pod *Pod) bool {
		hasHash := newest.hash != "" && pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == newest.hash
		hasGeneration := w.revision != "" && pod.Labels["pod-template-generation"] == w.revision
		return hasHash || hasGeneration
	})
}

func controlledBy(w *Workload, revision string, ofRevision func(*Pod) bool) selection {
	return selection{
		controllers: []Key{w.Key}, fingerprint: revision, owners: []Ref{w.Ref}, refusal: w.refusal,
		member: w.memberIf(func(pod *Pod) bool { return pod.Owner == w.Ref }, ofRevision),
	}
}

func deploymentPods(store *Store, w *Workload) selection {
	var sets []*Revision
	for _, set := range store.replicaSets.byParent[w.Key] {
		if set.Owner.UID == w.UID {
			sets = append(sets, set)
		}
	}
	slices.SortFunc(sets, func(a, b *Revision) int { return strings.Compare(a.Name, b.Name) })
	isCurrent := func(set *Revision) bool { return set.template == w.template }
	if !slices.ContainsFunc(sets, isCurrent) {
		// The controller takes 1Gi and 1073741824 to be equal, but their hashes differ. So go by the revision number.
		isCurrent = func(set *Revision) bool { return w.revision != "" && set.revision == w.revision }
	}

	var selected selection
	current := make(map[Ref]bool, len(sets))
	for _, set := range sets {
		selected.controllers = append(selected.controllers, set.Key)
		current[set.Ref] = isCurrent(set)
		if current[set.Ref] {
			selected.owners = append(selected.owners, set.Ref)
			selected.refusal = set.refusal
		}
	}
	// A ReplicaSet past the history limit is deleted while its pods are still stopping.
	for set := range store.pods.namedFor[w.Key] {
		if store.revision(set) == nil {
			selected.controllers = append(selected.controllers, set)
		}
	}
	selected.fingerprint = fingerprintOf(current)
	selected.member = func(pod *Pod) Member {
		ofRevision, owned := current[pod.Owner]
		if owned || store.revision(pod.Owner.Key) == nil && pod.isNamedFor(w.Key) {
			return w.member(pod, ofRevision)
		}
		return Member{}
	}
	return selected
}

func fingerprintOf(flags map[Ref]bool) string {
	parts := make([]string, 0, len(flags))
	for ref, flag := range flags {
		parts = append(parts, ref.Name+" "+string(ref.UID)+" "+strconv.FormatBool(flag))
	}
	slices.Sort(parts)
	return strings.Join(parts, ",")
}
