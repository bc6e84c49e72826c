package saved

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

const (
	maxFetched = 100
	maxPods    = 200
)

// fetched has the objects and logs that explain a wait in one context. The objects that matter most come first.
type fetched struct {
	objects []*unstructured.Unstructured
	// logs are by file name.
	logs map[string][]byte
	gaps []string
	// folder is the subfolder of the context.
	folder string
}

// fetcher reads the objects to save. They must be read again, since a wait keeps only a snapshot of each.
type fetcher struct {
	reader
	objects []*unstructured.Unstructured
	taken   map[types.UID]bool
	asked   map[query]bool
}

func fetch(ctx context.Context, client *kube.Client, records []record, logLines int) fetched {
	ctx = kube.Quietly(ctx)
	f := &fetcher{
		reader: reader{client: client, missing: map[string]string{}},
		taken:  map[types.UID]bool{}, asked: map[query]bool{},
	}
	f.take(f.readNew(ctx, f.namedIn(records))...)
	f.takeDescendants(f.readBeneath(ctx))

	// Logs and events are read side by side. Otherwise a node that does not answer would leave no time for the events,
	// or a crowded namespace none for the logs.
	var result fetched
	var logs sync.WaitGroup
	pods := f.unreadyPods()
	logs.Go(func() { result.logs = f.readLogs(ctx, pods, logLines) })
	f.take(f.readNew(ctx, claimsOf(pods))...)
	f.take(f.readEvents(ctx)...)
	logs.Wait()

	result.objects = f.objects
	for _, what := range slices.Sorted(maps.Keys(f.missing)) {
		result.gaps = append(result.gaps, text.Join(what, f.missing[what]))
	}
	return result
}

// canBeFetched reports whether the record names an object to save. Helm's record of a release is never saved, since it
// contains the release's values.
func (r *record) canBeFetched() bool {
	return r.Name != "" && r.Status != status.NotFound && r.Reason != reason.NotRead && !r.id().IsHelmRelease()
}

// namedIn returns a query for each record's object, and for the pod that its diagnosis names.
func (f *fetcher) namedIn(records []record) []query {
	if len(records) > maxFetched {
		f.note("unfinished objects", fmt.Sprintf("only the first %d of %d were fetched", maxFetched, len(records)))
		records = records[:maxFetched]
	}
	var queries []query
	for _, r := range records {
		queries = append(queries, query{kind: r.id().GroupKind, namespace: r.Namespace, name: r.Name})
		if r.Diagnosis != nil && r.Diagnosis.Pod != "" && r.Namespace != "" {
			queries = append(queries, query{kind: podKind, namespace: r.Namespace, name: r.Diagnosis.Pod})
		}
	}
	return queries
}

// readNew runs those of the queries that have not been run before.
func (f *fetcher) readNew(ctx context.Context, queries []query) []*unstructured.Unstructured {
	return f.readAll(ctx, f.unasked(queries), nil)
}

func (f *fetcher) unasked(queries []query) []query {
	var unasked []query
	for _, q := range queries {
		if !f.asked[q] {
			f.asked[q], unasked = true, append(unasked, q)
		}
	}
	return unasked
}

func (f *fetcher) take(objects ...*unstructured.Unstructured) {
	for _, object := range objects {
		if !f.taken[object.GetUID()] {
			f.taken[object.GetUID()], f.objects = true, append(f.objects, object)
		}
	}
}

// readBeneath returns all the objects that may be descendants of those taken so far, including the custom resources
// between an operator's resource and its workloads.
func (f *fetcher) readBeneath(ctx context.Context) (all []*unstructured.Unstructured) {
	var queries []query
	hasOperator := map[string]bool{}
	for _, object := range f.objects {
		kind, namespace := object.GroupVersionKind().GroupKind(), object.GetNamespace()
		if descriptor := workload.Describe(kind); descriptor != nil {
			queries = append(queries, podQueries(object, descriptor)...)
		} else if namespace != "" && parent.MayOwn(kind) {
			hasOperator[namespace] = true
			for _, owned := range slices.Concat(parent.WorkloadKinds, []schema.GroupKind{parent.JobKind}, parent.PodKinds) {
				queries = append(queries, query{kind: owned, namespace: namespace})
			}
		}
	}
	for level := f.readNew(ctx, queries); len(level) > 0; level = f.readNew(ctx, queries) {
		all, queries = append(all, level...), nil
		for _, object := range level {
			for _, owner := range ownersOf(object) {
				if hasOperator[object.GetNamespace()] && parent.MayOwn(owner.Kind) && !f.taken[owner.UID] {
					queries = append(queries, query{kind: owner.Kind, namespace: object.GetNamespace()})
				}
			}
		}
	}
	return all
}

// ownersOf returns all the owners of an object. parent.OwnersOf would leave out the built-in ones.
func ownersOf(object *unstructured.Unstructured) (owners []parent.Owner) {
	for _, reference := range object.GetOwnerReferences() {
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
		owners = append(owners, parent.Owner{Kind: kind, Name: reference.Name, UID: reference.UID})
	}
	return owners
}

func podQueries(object *unstructured.Unstructured, descriptor *workload.Descriptor) []query {
	w := descriptor.Reduce(object, 0)
	if w == nil {
		return nil
	}
	var queries []query
	for _, read := range descriptor.Reads {
		if read.Resource.Info().HasPodLabels {
			selector := labels.SelectorFromValidatedSet(w.Labels).String()
			queries = append(queries, query{kind: kindOf(read.Resource), namespace: object.GetNamespace(), labels: selector})
		}
	}
	return queries
}

// takeDescendants takes the candidates that are beneath an object which has been taken.
func (f *fetcher) takeDescendants(candidates []*unstructured.Unstructured) {
	var index parent.Index
	byUID := map[types.UID]*unstructured.Unstructured{}
	for _, object := range candidates {
		if uid := object.GetUID(); byUID[uid] == nil && !f.taken[uid] {
			byUID[uid] = object
			index.Add(&parent.Object{ID: target.ID{Name: object.GetName()}, UID: uid, Owners: ownersOf(object)})
		}
	}
	var ready, unready []*unstructured.Unstructured
	for _, above := range f.objects {
		for _, beneath := range index.Descendants(above.GetUID()) {
			object := byUID[beneath.UID]
			switch pod := asPod(object); {
			case pod == nil:
				f.take(object)
			case pod.Ready:
				ready = append(ready, object)
			default:
				unready = append(unready, object)
			}
		}
	}
	pods := slices.Concat(unready, ready)
	if len(pods) > maxPods {
		f.note("pods", fmt.Sprintf("only %d were taken, the unready ones first", maxPods))
	}
	f.take(pods[:min(len(pods), maxPods)]...)
}

// asPod returns the snapshot of a pod, or nil for an object of another kind.
func asPod(object *unstructured.Unstructured) *workload.Pod {
	var pod corev1.Pod
	isPod := object.GroupVersionKind().GroupKind() == podKind
	if !isPod || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod) != nil {
		return nil
	}
	return workload.NewPod(&pod, 0)
}

// unreadyPods returns the pods that are not ready. It includes those that were asked for by name, since a crashing pod
// may be ready between two crashes.
func (f *fetcher) unreadyPods() []*workload.Pod {
	var pods []*workload.Pod
	for _, object := range f.objects {
		pod := asPod(object)
		if pod != nil && (!pod.Ready || f.asked[query{kind: podKind, namespace: pod.Namespace, name: pod.Name}]) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func claimsOf(pods []*workload.Pod) []query {
	var queries []query
	for _, pod := range pods {
		for _, name := range pod.Claims {
			queries = append(queries, query{kind: kindOf(workload.Claims), namespace: pod.Namespace, name: name})
		}
	}
	return queries[:min(len(queries), maxFetched)]
}

// readEvents returns the Events about the objects that have been taken.
func (f *fetcher) readEvents(ctx context.Context) []*unstructured.Unstructured {
	var queries []query
	about := map[[3]string]bool{}
	for _, object := range f.objects {
		about[[3]string{object.GetKind(), object.GetNamespace(), object.GetName()}] = true
		queries = append(queries, query{kind: eventKind, namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)})
	}
	return f.readAll(ctx, f.unasked(queries), func(event *unstructured.Unstructured) bool {
		involved, _, _ := unstructured.NestedStringMap(event.Object, "involvedObject")
		return about[[3]string{involved["kind"], involved["namespace"], involved["name"]}]
	})
}
