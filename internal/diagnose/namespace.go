package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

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
		family = n.familyOfDeployment(w)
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

func (n *Namespace) familyOfDeployment(w *Workload) Family {
	sets := slices.DeleteFunc(slices.Collect(n.ReplicaSets.under(w.Key)), func(set *Revision) bool { return set.Owner.UID != w.UID })
	isCurrent := func(set *Revision) bool { return set.template == w.template }
	if !slices.ContainsFunc(sets, isCurrent) {
		// The controller also takes 1Gi and 1073741824 to be the same template.
		isCurrent = func(set *Revision) bool { return w.revision != "" && set.revision == w.revision }
	}
	var family Family
	for _, set := range sets {
		current := isCurrent(set)
		if current {
			family.Makers, family.refusal = append(family.Makers, set.Ref), set.refusal
		}
		n.adopt(&family, set.Ref, func(*Pod) bool { return current })
	}
	// A ReplicaSet past the history limit is deleted while its pods are still stopping.
	for parent := range n.Pods.byMaker[w.Key] {
		if _, found := n.ReplicaSets.Get(parent.Name); found {
			continue
		}
		for pod := range n.Pods.under(parent) {
			if pod.isNamedFor(w.Key) {
				family.Old = append(family.Old, pod)
			}
		}
	}
	return family
}

// isNamedFor tells by its owner's name that the pod is of that Deployment or CronJob.
func (p *Pod) isNamedFor(maker Key) bool {
	made, found := makerOf(p.Owner.Key)
	return found && made == maker && (p.Owner.Kind != KindReplicaSet || p.Owner.Name == maker.Name+"-"+p.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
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
