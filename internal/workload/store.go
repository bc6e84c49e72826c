package workload

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Store holds the reduced objects of one namespace, or the cluster's Nodes and StorageClasses. The zero value is empty.
type Store struct {
	pods                             podTable
	replicaSets, controllerRevisions table[*Revision]
	// jobs keeps deleted Jobs too: their pods outlive them, and name no CronJob.
	jobs       table[*Revision]
	jobsListed bool
	// jobOwnerChanges counts how often a Job has been added or has changed its owner.
	jobOwnerChanges int
	events          table[*Event]
	claims          table[*Claim]
	// These are sets of names.
	notReadyNodes, lateBindingClasses map[string]bool
	// stopped has the last few pods of each controller that were stopped and then deleted, oldest first. Both can
	// happen between two calls of Members.Update, which would otherwise miss the pod. stops counts all such pods so
	// far.
	stopped map[Key][]stoppedPod
	stops   int
	// lists counts the calls of Replace, after which anything may have changed.
	lists int
}

// Put adds or updates an object. It gives the keys of the objects whose verdict this may change, perhaps with repeats.
func (s *Store) Put(object Object) []Key { return s.change(object, true) }

// Remove drops the object of that kind and name. It gives keys as Put does.
func (s *Store) Remove(object Object) []Key { return s.change(object, false) }

// Replace puts the result of a list in place of all objects of a resource.
func (s *Store) Replace(resource Resource, all []Object) {
	s.lists++
	switch resource {
	case Pods:
		s.pods = podTable{}
	case ReplicaSets:
		s.replicaSets = table[*Revision]{}
	case ControllerRevisions:
		s.controllerRevisions = table[*Revision]{}
	case Jobs:
		s.jobsListed = true
	case Events:
		s.events = table[*Event]{}
	case Claims:
		s.claims = table[*Claim]{}
	case Nodes:
		s.notReadyNodes = nil
	case StorageClasses:
		s.lateBindingClasses = nil
	}
	for _, object := range all {
		s.Put(object)
	}
}

func (s *Store) change(object Object, exists bool) []Key {
	switch object := object.(type) {
	case *Pod:
		return s.changePod(object, exists)
	case *Revision:
		return s.changeRevision(object, exists)
	case *Event:
		return s.changeEvent(object, exists)
	case *Claim:
		update(&s.claims, object.Name, object.Key, object, exists)
		return s.touch(object.Key)
	case *Node:
		return setMember(&s.notReadyNodes, object.Name, exists && !object.Ready, Nodes)
	case *StorageClass:
		return setMember(&s.lateBindingClasses, object.Name, exists && object.BindsLate, StorageClasses)
	default:
		return nil
	}
}

func (s *Store) changePod(pod *Pod, exists bool) []Key {
	var keys []Key
	if before := s.pods.byName[pod.Name]; before != nil && (!exists || before.Owner != pod.Owner) {
		keys = s.touch(before.Key)
		s.pods.remove(before)
	}
	if !exists && pod.Stopped() {
		s.keepStopped(pod)
	}
	if exists {
		s.pods.put(pod)
		keys = append(keys, s.touch(pod.Key)...)
	}
	return keys
}

// keptStopped is how many stopped pods are kept for each controller. That is enough to show that pods keep being
// stopped.
const keptStopped = 8

type stoppedPod struct {
	*Pod
	number int
}

func (s *Store) keepStopped(pod *Pod) {
	if s.stopped == nil {
		s.stopped = map[Key][]stoppedPod{}
	}
	s.stops++
	for _, controller := range []Key{pod.Owner.Key, Pods.Key()} {
		kept := s.stopped[controller]
		s.stopped[controller] = append(kept[max(len(kept)-keptStopped+1, 0):], stoppedPod{pod, s.stops})
	}
}

func (s *Store) changeEvent(event *Event, exists bool) []Key {
	keys := s.touch(event.About.Key)
	if before := s.events.byName[event.Name]; before != nil && before.About.Key != event.About.Key {
		keys = append(keys, s.touch(before.About.Key)...)
	}
	update(&s.events, event.Name, event.About.Key, event, exists)
	return keys
}

func (s *Store) changeRevision(revision *Revision, exists bool) []Key {
	revisions := s.revisions(revision.Kind)
	keys := s.withOwners(revision.Key)
	if revision.Kind == kindJob {
		exists = true
		if before := revisions.byName[revision.Name]; before == nil || *before != *revision {
			s.jobOwnerChanges++
		}
	}
	update(revisions, revision.Name, revision.Owner.Key, revision, exists)
	return append(keys, s.withOwners(revision.Key)...)
}

// revisions gives nil for a kind that is no Revision.
func (s *Store) revisions(kind string) *table[*Revision] {
	switch kind {
	case kindReplicaSet:
		return &s.replicaSets
	case kindControllerRevision:
		return &s.controllerRevisions
	case kindJob:
		return &s.jobs
	default:
		return nil
	}
}

// revision gives nil if there is no such object.
func (s *Store) revision(key Key) *Revision {
	if revisions := s.revisions(key.Kind); revisions != nil {
		return revisions.byName[key.Name]
	}
	return nil
}

// touch logs a change for each pod that the object affects, and gives the keys that depend on the object.
func (s *Store) touch(key Key) []Key {
	switch key.Kind {
	case kindPod:
		keys := []Key{key, Pods.Key()}
		if pod := s.pods.byName[key.Name]; pod != nil {
			s.pods.logChange(pod)
			keys = append(keys, s.withOwners(pod.Owner.Key)...)
		}
		return keys
	case kindClaim:
		keys := map[Key]bool{key: true}
		for _, pod := range s.pods.byClaim[key.Name] {
			for _, dependent := range s.touch(pod.Key) {
				keys[dependent] = true
			}
		}
		return slices.Collect(maps.Keys(keys))
	default:
		return s.withOwners(key)
	}
}

// withOwners gives the key with those of its owners: the owner that is known, and the one that its name suggests.
func (s *Store) withOwners(key Key) []Key {
	keys := []Key{key}
	if revision := s.revision(key); revision != nil {
		keys = append(keys, revision.Owner.Key)
	}
	if owner, found := ownerByName(key); found {
		keys = append(keys, owner)
	}
	if key.Kind == kindJob {
		keys = append(keys, Jobs.Key())
	}
	return keys
}

func update[T any](t *table[T], name string, parent Key, object T, exists bool) {
	if exists {
		t.put(name, parent, object)
	} else {
		t.remove(name)
	}
}

func setMember(set *map[string]bool, name string, member bool, resource Resource) []Key {
	if (*set)[name] == member {
		return nil
	}
	if *set == nil {
		*set = map[string]bool{}
	}
	if member {
		(*set)[name] = true
	} else {
		delete(*set, name)
	}
	return []Key{resource.Key()}
}

// Event gives the Event of that name, or nil.
func (s *Store) Event(name string) *Event { return s.events.byName[name] }

// Claim gives the claim of that name, or nil.
func (s *Store) Claim(name string) *Claim { return s.claims.byName[name] }

// BindsLate tells whether the claims of a StorageClass are bound only once a pod uses them.
func (s *Store) BindsLate(storageClass string) bool { return s.lateBindingClasses[storageClass] }

// NotReadyNodes gives the names of the nodes that are not Ready.
func (s *Store) NotReadyNodes() iter.Seq[string] { return maps.Keys(s.notReadyNodes) }

// EventsOf gives an object's events, the newest first. A Ref with no UID stands for any object of that name.
func (s *Store) EventsOf(object Ref) []*Event {
	var events []*Event
	for _, event := range s.events.byParent[object.Key] {
		uid := event.About.UID
		// The kubelet gives a Node's name as its UID, and some operators give none.
		byNameAlone := object.UID == "" || uid == "" || string(uid) == object.Name
		if byNameAlone || uid == object.UID {
			events = append(events, event)
		}
	}
	slices.SortFunc(events, func(a, b *Event) int {
		// An Event's name ends with the time of its creation in nanoseconds.
		return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(b.Name, a.Name))
	})
	return events
}
