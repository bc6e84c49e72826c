package workload

import (
	"cmp"
	"maps"
	"slices"
)

// Role is what a pod is to a workload.
type Role int

// The roles.
const (
	// Unrelated is a pod that is not the workload's.
	Unrelated Role = iota
	// Current is a pod of the revision that the workload is rolling to, and not terminating.
	Current
	// Kept is a pod of another revision that stays on purpose: under OnDelete, below a partition, or while paused.
	Kept
	// Old is a pod of another revision, or one that is terminating.
	Old
)

// Member is a pod with its role. The zero value is no pod.
type Member struct {
	*Pod
	Role Role
	// OfRevision tells that it is Current, or would be if it were not terminating.
	OfRevision bool
	// Blocks marks an old pod that is not ready. An ordered StatefulSet waits for such a pod, and does not replace it.
	Blocks bool
}

// Source is something that has pods: a *Workload or a Deleted.
type Source interface {
	selectPods(*Store) selection
}

// selection says which pods of a store belong to a Source.
type selection struct {
	// controllers are the objects whose pods are candidates. Pods.Key() stands for all pods.
	controllers []Key
	// bare is a pod that is itself the workload, and need not be in the store.
	bare   *Pod
	member func(*Pod) Member
	// fingerprint differs whenever member may give another answer for the same pod.
	fingerprint string

	owners  []Ref
	refusal string
}

// Members follows the pods of one Source. The zero value has none.
type Members struct {
	// Owners create the current pods: the workload, or a Deployment's current ReplicaSet.
	Owners []Ref
	// Refusal is the message of the owners' ReplicaFailure condition.
	Refusal string

	byName       map[string]Member
	store        *Store
	lists, stops int
	fingerprint  string
	cursors      map[Key]cursor
}

// Update calls changed for each pod that has come, gone or changed since the last call, or whose events or claims have
// changed. It may call it for other pods too. For a new pod before is zero, and for a pod that has gone after is zero.
func (m *Members) Update(store *Store, source Source, changed func(before, after Member)) {
	selected := source.selectPods(store)
	m.Owners, m.Refusal = selected.owners, selected.refusal
	if m.byName == nil {
		m.byName = map[string]Member{}
	}
	var names []string
	for _, pod := range m.unseenStopped(store, selected) {
		m.set(pod.Name, selected.member(pod), changed)
		names = append(names, pod.Name)
	}
	names = append(names, m.changedNames(store, selected)...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var member Member
		if pod := cmp.Or(selected.bare, store.pods.byName[name]); pod != nil {
			member = selected.member(pod)
		}
		m.set(name, member, changed)
	}
}

func (m *Members) set(name string, member Member, changed func(before, after Member)) {
	before := m.byName[name]
	if member.Role == Unrelated {
		delete(m.byName, name)
	} else {
		m.byName[name] = member
	}
	if before.Pod != nil || member.Pod != nil {
		changed(before, member)
	}
}

// unseenStopped gives the last states of the stopped pods that have been deleted since the last update.
func (m *Members) unseenStopped(store *Store, selected selection) []*Pod {
	var pods []*Pod
	for _, controller := range selected.controllers {
		for _, stopped := range store.stopped[controller] {
			if stopped.number > m.stops {
				pods = append(pods, stopped.Pod)
			}
		}
	}
	m.stops = store.stops
	return pods
}

// changedNames gives the names of the pods that may have changed, and moves the cursors past them.
func (m *Members) changedNames(store *Store, selected selection) []string {
	if selected.bare != nil {
		return []string{selected.bare.Name}
	}
	complete := m.store == store && m.lists == store.lists && m.fingerprint == selected.fingerprint
	var names []string
	cursors := make(map[Key]cursor, len(selected.controllers))
	for _, controller := range selected.controllers {
		log := store.pods.changes[controller]
		unread, ok := m.cursors[controller].unread(log)
		names = append(names, unread...)
		complete = complete && ok
		cursors[controller] = endOf(log)
	}
	for controller := range m.cursors {
		_, stays := cursors[controller]
		complete = complete && stays
	}
	m.store, m.lists, m.fingerprint, m.cursors = store, store.lists, selected.fingerprint, cursors

	if !complete {
		names = slices.Collect(maps.Keys(m.byName))
		for _, controller := range selected.controllers {
			names = slices.AppendSeq(names, maps.Keys(store.pods.under(controller)))
		}
	}
	return names
}
