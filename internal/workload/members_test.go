package workload

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func ref(kind, name string) Ref { return Ref{Key{kind, name}, types.UID(name)} }

func podOf(name string, owner Ref) *Pod { return &Pod{Ref: ref(kindPod, name), Owner: owner} }

// roles gives each member's name, with a + if it is current.
func roles(store *Store, source Source) string {
	var names []string
	new(Members).Update(store, source, func(_, after Member) {
		if after.Role == Current {
			names = append(names, after.Name+"+")
		} else {
			names = append(names, after.Name)
		}
	})
	return strings.Join(names, " ")
}

func jobOf(name, cronJob string) Object {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}}
	if cronJob != "" {
		job.OwnerReferences = []metav1.OwnerReference{{Kind: kindCronJob, Name: cronJob, UID: types.UID(cronJob)}}
	}
	return Jobs.Reduce(job, 0)
}

func TestPodsOfADeletedCronJob(t *testing.T) {
	store, deleted := &Store{}, Deleted{Ref: ref(kindCronJob, "backup"), Since: noon}
	for pod, job := range map[string]string{
		"scheduled": "backup-29000000", "manual": "by-hand", "stranger": "backup-2024", "lookalike": "backup-20240101",
	} {
		store.Put(podOf(pod, ref(kindJob, job)))
	}
	expect := func(when, want string) {
		t.Helper()
		if got := roles(store, deleted); got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	expect("by name alone", "lookalike scheduled")

	jobs := []Object{
		jobOf("backup-29000000", "backup"), jobOf("by-hand", "backup"), jobOf("backup-2024", ""),
		jobOf("backup-20240101", ""),
	}
	store.Replace(Jobs, jobs)
	expect("by owner", "manual scheduled")
	for _, job := range jobs {
		store.Remove(job)
	}
	expect("once the Jobs are gone", "manual scheduled")
	store.Put(jobOf("by-hand", ""))
	expect("with one orphaned", "scheduled")

	for name, due := range map[string]time.Duration{"stopping": time.Second, "stuck": -time.Hour} {
		pod := podOf(name, ref(kindJob, "never-seen"))
		pod.Terminating, pod.DeletionDue = true, noon.Add(due)
		store.Put(pod)
	}
	expect("with a Job that went before it was read", "scheduled stopping")
}

func TestPodsOfACustomKind(t *testing.T) {
	store, rollout := &Store{}, ref("Rollout", "web")
	store.Put(&Revision{Ref: ref(kindReplicaSet, "web-1"), Owner: rollout})
	for _, c := range []struct {
		name, app, hash, image string
		owner                  Ref
	}{
		{"a", "web", "1", "shop/web:1", ref(kindReplicaSet, "web-1")},
		{"b", "web", "2", "mirror.example/shop/web:2@sha256:0", Ref{}},
		{"c", "db", "2", "shop/web:2", rollout},
	} {
		pod := podOf(c.name, c.owner)
		pod.Labels, pod.Containers = labels.Set{"app": c.app, "hash": c.hash}, []Container{{Image: c.image}}
		store.Put(pod)
	}
	web, second := labels.Set{"app": "web"}, labels.Set{"hash": "2"}
	for name, c := range map[string]struct {
		workload     *Workload
		want         string
		explainsOnly bool
	}{
		"by revision labels": {Custom(rollout, web, second, "", 1), "a b+", false},
		"by image":           {Custom(rollout, web, nil, "shop/web:2", 1), "a b+", false},
		"by both":            {Custom(rollout, web, second, "shop/web:1", 1), "a b", false},
		"with no revision":   {Custom(rollout, web, nil, "", 1), "a+ b+", true},
		"with no labels":     {Custom(rollout, nil, second, "", 1), "a c+", false},
		"by selector":        {Selected(rollout, second.AsSelector(), 1), "b+ c+", true},
		"by owners": {OwnedBy(rollout, []Ref{ref(kindReplicaSet, "web-1"), {rollout.Key, "other"}}), "a+",
			true},
	} {
		if got := roles(store, c.workload); got != c.want || c.workload.ExplainsOnly != c.explainsOnly {
			t.Errorf("%s: got %q, ExplainsOnly %t", name, got, c.workload.ExplainsOnly)
		}
	}
}

func TestAChangeReachesItsWorkloadAndNoOtherPod(t *testing.T) {
	store, deployment, set := &Store{}, ref(kindDeployment, "web"), ref(kindReplicaSet, "adopted")
	store.Put(&Revision{Ref: set, Owner: deployment})
	withClaim := podOf("a", set)
	withClaim.Claims = []string{"data"}
	store.Put(withClaim)
	store.Put(podOf("b", set))
	w := &Workload{Ref: deployment, Descriptor: Describe(schema.GroupKind{Group: "apps", Kind: kindDeployment})}
	var members Members
	members.Update(store, w, func(_, _ Member) {})

	claim := ref(kindClaim, "data")
	for _, object := range []Object{
		new(*withClaim), &Event{Name: "1", About: withClaim.Ref}, &Claim{Ref: claim}, &Event{Name: "2", About: claim},
	} {
		if keys := store.Put(object); !slices.Contains(keys, w.Key) {
			t.Errorf("%T reaches only %v", object, keys)
		}
		changed := map[string]bool{}
		members.Update(store, w, func(_, after Member) { changed[after.Name] = true })
		if got := slices.Sorted(maps.Keys(changed)); !slices.Equal(got, []string{"a"}) {
			t.Errorf("%T changes the pods %v", object, got)
		}
	}
}

func TestReduceTakesUnstructuredObjects(t *testing.T) {
	object := &unstructured.Unstructured{Object: map[string]any{
		"metadata": map[string]any{"name": "web"}, "spec": map[string]any{"replicas": int64(3)},
	}}
	for kind, descriptor := range descriptors {
		w := descriptor.Reduce(object, 0)
		if (w == nil) != (kind.Kind == kindCronJob) || w != nil && w.Key != (Key{kind.Kind, "web"}) {
			t.Errorf("%s: got %+v", kind, w)
		}
	}
	for resource := range NumResources {
		if got := resource.Reduce(object, 0); (got == nil) != (resource == Events) {
			t.Errorf("%s: got %+v", resource.Info().Plural, got)
		}
	}
	object.Object["spec"] = "malformed"
	if got := Pods.Reduce(object, 0); got != nil {
		t.Errorf("a malformed pod gives %+v", got)
	}
	if got := ReplicaSets.Reduce(&corev1.Pod{}, 0); got != nil {
		t.Errorf("an object of another kind gives %+v", got)
	}
}
