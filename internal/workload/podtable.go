package workload

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

// podTable holds the pods of a namespace, and logs their changes. The zero value is empty.
type podTable struct {
	table[*Pod]
	byClaim index[string, string, *Pod]
	// namedFor holds the pods' controllers, by the Deployment or CronJob that their names suggest.
	namedFor index[Key, Key, struct{}]
	// changes has a log for each controller that has pods, and one for all pods under Pods.Key().
	changes map[Key]*changeLog
}

// put adds a pod, or updates one whose owner has not changed.
func (t *podTable) put(pod *Pod) {
	if before := t.byName[pod.Name]; before != nil {
		t.forgetClaims(before)
	}
	t.table.put(pod.Name, pod.Owner.Key, pod)
	for _, claim := range pod.Claims {
		t.byClaim.add(claim, pod.Name, pod)
	}
	if owner, found := ownerByName(pod.Owner.Key); found {
		t.namedFor.add(owner, pod.Owner.Key, struct{}{})
	}
}

func (t *podTable) remove(pod *Pod) {
	t.table.remove(pod.Name)
	t.forgetClaims(pod)
	if controller := pod.Owner.Key; len(t.byParent[controller]) == 0 {
		owner, _ := ownerByName(controller)
		t.namedFor.remove(owner, controller)
		delete(t.changes, controller)
	}
}

func (t *podTable) forgetClaims(pod *Pod) {
	for _, claim := range pod.Claims {
		t.byClaim.remove(claim, pod.Name)
	}
}

// under gives the pods of a controller, or for Pods.Key() all of them.
func (t *podTable) under(controller Key) map[string]*Pod {
	if controller == Pods.Key() {
		return t.byName
	}
	return t.byParent[controller]
}

func (t *podTable) logChange(pod *Pod) {
	if t.changes == nil {
		t.changes = map[Key]*changeLog{}
	}
	for _, key := range []Key{pod.Owner.Key, Pods.Key()} {
		if t.changes[key] == nil {
			t.changes[key] = &changeLog{}
		}
		t.changes[key].add(pod.Name, len(t.under(key)))
	}
}

// A CronJob names a Job after its scheduled time in minutes since 1970, which has had eight digits since 1989.
const scheduledTimeDigits = 8

// ownerByName infers, from the name of a ReplicaSet or a Job, which Deployment or CronJob made it.
func ownerByName(key Key) (Key, bool) {
	dash := strings.LastIndex(key.Name, "-")
	if dash < 0 {
		return Key{}, false
	}
	prefix, suffix := key.Name[:dash], key.Name[dash+1:]
	switch key.Kind {
	case kindReplicaSet:
		return Key{kindDeployment, prefix}, true
	case kindJob:
		_, err := strconv.ParseUint(suffix, 10, 64)
		return Key{kindCronJob, prefix}, err == nil && len(suffix) == scheduledTimeDigits
	default:
		return Key{}, false
	}
}

// isNamedFor tells whether the name of the pod's controller shows that the pod belongs to that Deployment or CronJob.
func (p *Pod) isNamedFor(owner Key) bool {
	if named, found := ownerByName(p.Owner.Key); !found || named != owner {
		return false
	}
	if p.Owner.Kind == kindReplicaSet {
		return p.Owner.Name == owner.Name+"-"+p.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	return true
}
