package workload

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Deleted is an object that is gone or is expected to go, and whose pods must go too.
type Deleted struct {
	// Ref has no UID if the object was never seen. It then stands for any object of that kind and name but the
	// Successor.
	Ref
	// Successor is the UID of an object that has taken its name.
	Successor types.UID
	// Selector is that of a custom kind's pods, or nil.
	Selector labels.Selector
	// Since is when the wait began.
	Since time.Time
}

// Keys gives the keys under which a Store reports changes to its pods.
func (d Deleted) Keys() []Key {
	switch {
	case d.Selector != nil:
		return []Key{d.Key, Pods.Key()}
	case d.Kind == kindCronJob:
		return []Key{d.Key, Jobs.Key()}
	default:
		return []Key{d.Key}
	}
}

func (d Deleted) is(ref Ref) bool {
	if d.UID == "" {
		return ref.Key == d.Key && ref.UID != d.Successor
	}
	return ref == d.Ref
}

func (d Deleted) selectPods(store *Store) selection {
	controllers := slices.AppendSeq([]Key{d.Key}, maps.Keys(store.pods.namedFor[d.Key]))
	for _, set := range store.replicaSets.byParent[d.Key] {
		controllers = append(controllers, set.Key)
	}
	owned := map[Ref]bool{}
	for _, key := range controllers {
		if revision := store.revision(key); revision != nil {
			owned[revision.Ref] = d.is(revision.Owner)
		}
	}
	fingerprint := fmt.Sprint(d.UID, " ", d.Successor, " ", d.Selector, " ", fingerprintOf(owned))

	knowsJobs := d.Kind == kindCronJob && store.jobsListed
	if knowsJobs {
		fingerprint += fmt.Sprint(" ", store.jobOwnerChanges)
	}
	if knowsJobs || d.Selector != nil {
		controllers = []Key{Pods.Key()}
	}
	remains := func(pod *Pod) bool {
		if d.is(pod.Owner) || d.selects(pod) {
			return true
		}
		// A ReplicaSet or Job that has been read tells whether it was orphaned or adopted.
		if revision := store.revision(pod.Owner.Key); revision != nil && revision.Ref == pod.Owner {
			return d.is(revision.Owner)
		}
		return pod.isNamedFor(d.Key) || knowsJobs && d.mayHaveOwnedJobOf(pod)
	}
	return selection{controllers: controllers, fingerprint: fingerprint, member: func(pod *Pod) Member {
		if !remains(pod) {
			return Member{}
		}
		return Member{Pod: pod, Role: Old}
	}}
}

func (d Deleted) selects(pod *Pod) bool {
	return d.Selector != nil && pod.Owner.Kind != "" && d.Selector.Matches(labels.Set(pod.Labels))
}

// mayHaveOwnedJobOf tells whether a pod whose Job was deleted before it could be read may be this CronJob's. Nothing
// ties such a pod to a CronJob, and "kubectl create job --from" takes any name. So the pod counts, unless it should
// have been gone before the wait began.
func (d Deleted) mayHaveOwnedJobOf(pod *Pod) bool {
	return pod.Owner.Kind == kindJob && (!pod.Terminating || pod.DeletionDue.After(d.Since))
}
