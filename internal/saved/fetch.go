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

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

const (
	maxFetched = 100
	maxPods    = 200
	// maxDepth bounds a chain of owners.
	maxDepth = 8
)

// ownedKinds are looked through for what a custom resource owns.
var ownedKinds = []schema.GroupKind{
	{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	kindOf(workload.Jobs), setKind, podKind,
}

// fetched is what explains a wait. The objects that matter most come first.
type fetched struct {
	objects []*unstructured.Unstructured
	// logs are by file name.
	logs map[string][]byte
	gaps []string
}

// fetcher gathers the objects. A wait keeps only what it needs of them, so they are read again.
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
	f.take(f.readNew(ctx, f.namedIn(records)))
	f.takeDescendants(f.readBeneath(ctx))

	// A node that does not answer must not cost the events, nor a crowded namespace the logs.
	var result fetched
	var logs sync.WaitGroup
	pods := f.unreadyPods()
	logs.Go(func() { result.logs = f.readLogs(ctx, pods, logLines) })
	f.take(f.readNew(ctx, claimsOf(pods)))
	f.take(f.readEvents(ctx))
	logs.Wait()

	result.objects = f.objects
	for _, what := range slices.Sorted(maps.Keys(f.missing)) {
		result.gaps = append(result.gaps, text.Join(what, f.missing[what]))
	}
	return result
}

// namedIn gives the resources, and the pod that each is blamed on. Helm's record is never read: it holds the values.
func (f *fetcher) namedIn(records []record) []query {
	records = slices.DeleteFunc(slices.Clone(records), func(r record) bool {
		return r.Name == "" || r.Status == status.NotFound || r.Reason == reason.NotRead || r.id().IsHelmRelease()
	})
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

// readNew leaves out the queries that have been made.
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

func (f *fetcher) take(objects []*unstructured.Unstructured) {
	for _, object := range objects {
		if !f.taken[object.GetUID()] {
			f.taken[object.GetUID()], f.objects = true, append(f.objects, object)
		}
	}
}

// readBeneath gives all that may be beneath the objects, with the custom resources in between.
func (f *fetcher) readBeneath(ctx context.Context) []*unstructured.Unstructured {
	var queries []query
	hasCustom := map[string]bool{}
	for _, object := range f.objects {
		kind, namespace := object.GroupVersionKind().GroupKind(), object.GetNamespace()
		if descriptor := workload.Describe(kind); descriptor != nil {
			queries = append(queries, podQueries(object, descriptor)...)
		} else if namespace != "" && !kinds.IsBuiltInGroup(kind.Group) {
			hasCustom[namespace] = true
			for _, owned := range ownedKinds {
				queries = append(queries, query{kind: owned, namespace: namespace})
			}
		}
	}

	all := f.readNew(ctx, queries)
	for level, depth := slices.Concat(f.objects, all), 0; len(level) > 0 && depth < maxDepth; depth++ {
		queries = nil
		for _, object := range level {
			for _, owner := range object.GetOwnerReferences() {
				kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
				if hasCustom[object.GetNamespace()] && !kinds.IsBuiltInGroup(kind.Group) && !f.taken[owner.UID] {
					queries = append(queries, query{kind: kind, namespace: object.GetNamespace()})
				}
			}
		}
		level = f.readNew(ctx, queries)
		all = append(all, level...)
	}
	return all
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
	hasTakenOwner := func(object *unstructured.Unstructured) bool {
		return slices.ContainsFunc(object.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return f.taken[o.UID] })
	}
	var ready, unready []*unstructured.Unstructured
	for range maxDepth {
		candidates = slices.DeleteFunc(candidates, func(object *unstructured.Unstructured) bool {
			return f.taken[object.GetUID()]
		})
		for _, object := range candidates {
			if asPod(object) == nil && hasTakenOwner(object) {
				f.take([]*unstructured.Unstructured{object})
			}
		}
	}
	for _, object := range candidates {
		switch pod := asPod(object); {
		case pod == nil || !hasTakenOwner(object):
		case pod.Ready:
			ready = append(ready, object)
		default:
			unready = append(unready, object)
		}
	}
	pods := slices.Concat(unready, ready)
	if len(pods) > maxPods {
		f.note("pods", fmt.Sprintf("only %d were taken, the unready ones first", maxPods))
	}
	f.take(pods[:min(len(pods), maxPods)])
}

// asPod gives nil for another kind.
func asPod(object *unstructured.Unstructured) *workload.Pod {
	var pod corev1.Pod
	isPod := object.GroupVersionKind().GroupKind() == podKind
	if !isPod || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod) != nil {
		return nil
	}
	return workload.NewPod(&pod, 0)
}

// unreadyPods counts in the pods that were asked for by name, which may be ready between two crashes.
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

// readEvents gives those about the objects that have been taken.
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
