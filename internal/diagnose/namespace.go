package diagnose

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

// Fact is something that a Table can hold.
type Fact interface {
	// Place gives its namespace, its name, and the object that it belongs to.
	Place() (namespace, name string, parent Key)
}

// Place implements Fact. The parent of a Deployment's pod is its ReplicaSet.
func (p *Pod) Place() (namespace, name string, parent Key) { return p.Namespace, p.Name, p.Owner.Key }

// Place implements Fact.
func (r *Revision) Place() (namespace, name string, parent Key) {
	return r.Namespace, r.Name, r.Owner.Key
}

// Place implements Fact.
func (e *Event) Place() (namespace, name string, parent Key) { return e.Namespace, e.Name, e.About.Key }

// Place implements Fact.
func (c *Claim) Place() (namespace, name string, parent Key) { return c.Namespace, c.Name, c.Key }

// Table holds facts by name and by parent. The zero value is empty.
type Table[T Fact] struct {
	byName   map[string]T
	byParent map[Key]map[string]T
}

// Put adds or replaces a fact.
func (t *Table[T]) Put(fact T) {
	_, name, parent := fact.Place()
	t.Remove(name)
	if t.byName == nil {
		t.byName, t.byParent = map[string]T{}, map[Key]map[string]T{}
	}
	if t.byParent[parent] == nil {
		t.byParent[parent] = map[string]T{}
	}
	t.byName[name], t.byParent[parent][name] = fact, fact
}

// Remove drops the fact of that name, if there is one.
func (t *Table[T]) Remove(name string) {
	fact, found := t.byName[name]
	if !found {
		return
	}
	_, _, parent := fact.Place()
	delete(t.byName, name)
	if delete(t.byParent[parent], name); len(t.byParent[parent]) == 0 {
		delete(t.byParent, parent)
	}
}

// Get finds a fact by name.
func (t *Table[T]) Get(name string) (T, bool) {
	fact, found := t.byName[name]
	return fact, found
}

func (t *Table[T]) under(parent Key) iter.Seq[T] { return maps.Values(t.byParent[parent]) }

// Namespace holds the facts that the targets of one namespace share.
type Namespace struct {
	Pods                             Table[*Pod]
	ReplicaSets, ControllerRevisions Table[*Revision]
	Events                           Table[*Event]
	Claims                           Table[*Claim]
}

// Lineage gives an object and those that it is, or by its name was, controlled by.
func (n *Namespace) Lineage(key Key) []Key {
	lineage := []Key{key}
	if pod, found := n.Pods.Get(key.Name); found && key.Kind == KindPod {
		key = pod.Owner.Key
		lineage = append(lineage, key)
	}
	if set, found := n.ReplicaSets.Get(key.Name); found && key.Kind == KindReplicaSet {
		return append(lineage, set.Owner.Key)
	}
	if maker, found := makerOf(key); found {
		return append(lineage, maker)
	}
	return lineage
}

// makerOf tells by its name which Deployment made a ReplicaSet, or which CronJob a Job.
func makerOf(key Key) (Key, bool) {
	dash := strings.LastIndex(key.Name, "-")
	if dash < 0 {
		return Key{}, false
	}
	if _, err := strconv.ParseUint(key.Name[dash+1:], 10, 64); key.Kind == KindJob && err == nil {
		return Key{KindCronJob, key.Name[:dash]}, true
	}
	return Key{KindDeployment, key.Name[:dash]}, key.Kind == KindReplicaSet
}

// Family is the pods that a workload controls.
type Family struct {
	// New are of the revision that it is rolling to, by name, and not terminating.
	New []*Pod
	// Old are of other revisions, or terminating.
	Old []*Pod
	// Makers create the new pods: the workload, or a Deployment's current ReplicaSet.
	Makers  []Ref
	refusal string
}

// FamilyOf sorts a workload's pods by revision.
func (n *Namespace) FamilyOf(w *Workload) Family {
	family := Family{Makers: []Ref{w.Ref}, refusal: w.Refusal}
	switch w.Kind {
	case KindPod:
		family.New = []*Pod{w.Pod}
	case KindDeployment:
		family.Makers = nil
		for set := range n.ReplicaSets.under(w.Key) {
			if set.Owner.UID != w.UID {
				continue
			}
			current := set.template == w.template
			if current {
				family.Makers, family.refusal = append(family.Makers, set.Ref), set.refusal
			}
			n.adopt(&family, set.Ref, func(*Pod) bool { return current })
		}
	case KindStatefulSet:
		n.adopt(&family, w.Ref, func(pod *Pod) bool { return pod.Labels[appsv1.StatefulSetRevisionLabel] == w.revision })
	case KindDaemonSet:
		// The controller accepts either mark: after a rollback only the hash matches.
		hash := n.newestHash(w.Ref)
		n.adopt(&family, w.Ref, func(pod *Pod) bool {
			return hash != "" && pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == hash ||
				w.revision != "" && pod.Labels["pod-template-generation"] == w.revision
		})
	default:
		n.adopt(&family, w.Ref, func(*Pod) bool { return true })
	}
	slices.SortFunc(family.New, byName)
	slices.SortFunc(family.Old, byName)
	return family
}

func byName(a, b *Pod) int { return cmp.Compare(a.Name, b.Name) }

func (n *Namespace) adopt(family *Family, owner Ref, isNew func(*Pod) bool) {
	for pod := range n.Pods.under(owner.Key) {
		switch {
		case pod.Owner.UID != owner.UID:
		case isNew(pod) && !pod.Terminating:
			family.New = append(family.New, pod)
		default:
			family.Old = append(family.Old, pod)
		}
	}
}

func (n *Namespace) newestHash(owner Ref) string {
	newest := &Revision{}
	for revision := range n.ControllerRevisions.under(owner.Key) {
		if revision.Owner.UID == owner.UID && revision.number > newest.number {
			newest = revision
		}
	}
	return newest.hash
}

// eventsOf gives an object's events, the newest first.
func (n *Namespace) eventsOf(object Ref) []*Event {
	var events []*Event
	for event := range n.Events.under(object.Key) {
		// The kubelet gives a Node's name as its UID, and some operators give none.
		if uid := event.About.UID; uid == object.UID || object.UID == "" || uid == "" || string(uid) == object.Name {
			events = append(events, event)
		}
	}
	slices.SortFunc(events, func(a, b *Event) int {
		// A name ends with the time of creation in nanoseconds.
		return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(b.Name, a.Name))
	})
	return events
}

// newest gives the first event that passes the test, or nil.
func newest(events []*Event, test func(*Event) bool) *Event {
	if i := slices.IndexFunc(events, test); i >= 0 {
		return events[i]
	}
	return nil
}
