package resolver_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
)

var (
	errRefused = apierrors.NewForbidden(schema.GroupResource{Resource: "things"}, "", errors.New("no rights"))
	errDown    = apierrors.NewInternalError(errors.New("the server is down"))
	// errHang, as a fault, leaves a request unanswered.
	errHang = errors.New("hang")

	builtInMapper = testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme)
)

// world is an API server in memory, for what must run under a fake clock. No
// controller runs in it. The tests in the module test/ have the real one.
type world struct {
	client.WithWatch

	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured
	history []change
	watches []*worldWatch
	custom  *meta.DefaultRESTMapper
	// faults are by kind, or "log", or "*" for all.
	faults map[string]error
	// holding keeps changes from the watches.
	holding bool
	// heldKind does so for one kind.
	heldKind string
	// delays are how long the answers about a kind are on their way.
	delays   map[string]time.Duration
	logs     map[string]string
	requests []string
}

type change struct {
	verb           watch.EventType
	before, object *unstructured.Unstructured
}

type worldWatch struct {
	*watch.RaceFreeFakeWatcher
	query query
	sent  int
}

// query is a request for objects, and the form to answer in.
type query struct {
	kind    schema.GroupVersionKind
	options *client.ListOptions
	list    runtime.Object
}

func newWorld(objects ...client.Object) *world {
	w := &world{objects: map[string]*unstructured.Unstructured{}, faults: map[string]error{}, logs: map[string]string{}, custom: meta.NewDefaultRESTMapper(nil)}
	w.put(objects...)
	return w
}

func loose(object runtime.Object) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	must(err)
	result := &unstructured.Unstructured{Object: content}
	if result.GetKind() == "" {
		kinds, _, err := scheme.Scheme.ObjectKinds(object)
		must(err)
		result.SetGroupVersionKind(kinds[0])
	}
	return result
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func keyOf(o *unstructured.Unstructured) string {
	return o.GetKind() + "/" + o.GetNamespace() + "/" + o.GetName()
}

func (w *world) put(objects ...client.Object) {
	for _, object := range objects {
		w.record(watch.Modified, loose(object))
	}
}

func (w *world) remove(objects ...client.Object) {
	for _, object := range objects {
		w.record(watch.Deleted, loose(object))
	}
}

func (w *world) record(verb watch.EventType, object *unstructured.Unstructured) {
	w.with(func() {
		object.SetResourceVersion(strconv.Itoa(len(w.history) + 2))
		w.history = append(w.history, change{verb, w.objects[keyOf(object)], object})
		if w.objects[keyOf(object)] = object; verb == watch.Deleted {
			delete(w.objects, keyOf(object))
		}
	})
}

// with changes the world, and brings the watches up to date.
func (w *world) with(action func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	action()
	w.watches = slices.DeleteFunc(w.watches, (*worldWatch).IsStopped)
	for _, open := range w.watches {
		held := w.holding || w.heldKind == open.query.kind.Kind
		for ; !held && open.sent < len(w.history); open.sent++ {
			switch c := w.history[open.sent]; {
			case open.query.matches(c.object):
				open.Action(c.verb, open.query.inForm(c.object))
			case c.before != nil && open.query.matches(c.before):
				open.Delete(open.query.inForm(c.before))
			}
		}
	}
}

func (w *world) hold(holding bool) { w.with(func() { w.holding = holding }) }

func (w *world) holdKind(kind string) { w.with(func() { w.heldKind = kind }) }

func (w *world) delay(kind string, by time.Duration) *world {
	w.with(func() { w.delays = map[string]time.Duration{kind: by} })
	return w
}

func (w *world) travel(ctx context.Context, kind string) {
	var delay time.Duration
	w.with(func() { delay = w.delays[kind] })
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// watching counts the open watches of a kind in a namespace, or with "" in all.
func (w *world) watching(kind, namespace string) (n int) {
	w.with(func() {
		for _, open := range w.watches {
			if !open.IsStopped() && open.query.kind.Kind == kind && open.query.options.Namespace == namespace {
				n++
			}
		}
	})
	return n
}

// fail cuts the kinds' watches too. A nil error cures them.
func (w *world) fail(err error, kinds ...string) *world {
	w.with(func() {
		for _, kind := range kinds {
			w.faults[kind] = err
		}
		for _, open := range w.watches {
			if w.faults["*"] != nil || w.faults[open.query.kind.Kind] != nil {
				open.Stop()
			}
		}
	})
	return w
}

// cut ends all watches, with an error in the stream or, for nil, with none.
func (w *world) cut(err *apierrors.StatusError) {
	w.with(func() {
		for _, open := range w.watches {
			if err != nil {
				open.Error(&err.ErrStatus)
			}
			open.Stop()
		}
	})
}

func (w *world) serve(kind schema.GroupVersionKind, scope meta.RESTScope) *world {
	w.with(func() { w.custom.Add(kind, scope) })
	return w
}

// asked counts the requests that contain the text, such as "watch Pod".
func (w *world) asked(text string) (n int) {
	w.with(func() {
		for _, request := range w.requests {
			if strings.Contains(request, text) {
				n++
			}
		}
	})
	return n
}

func (w *world) receive(ctx context.Context, verb, kind, namespace string) (err error) {
	w.with(func() {
		w.requests = append(w.requests, verb+" "+kind+" in "+namespace+";")
		for _, key := range []string{"*", kind, kind + " in " + namespace} {
			if w.faults[key] != nil {
				err = w.faults[key]
			}
		}
	})
	if errors.Is(err, errHang) {
		<-ctx.Done()
		return ctx.Err()
	}
	return err
}

func newQuery(list client.ObjectList, options []client.ListOption) query {
	kind := list.GetObjectKind().GroupVersionKind()
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return query{kind, (&client.ListOptions{}).ApplyOptions(options), list}
}

func (q query) matches(o *unstructured.Unstructured) bool {
	if q.options.FieldSelector != nil {
		if name, named := q.options.FieldSelector.RequiresExactMatch("metadata.name"); named && name != o.GetName() {
			return false
		}
	}
	return o.GroupVersionKind().GroupKind() == q.kind.GroupKind() && (q.options.Namespace == "" || q.options.Namespace == o.GetNamespace()) &&
		(q.options.LabelSelector == nil || q.options.LabelSelector.Matches(labels.Set(o.GetLabels())))
}

func (q query) inForm(o *unstructured.Unstructured) runtime.Object {
	var object runtime.Object
	switch q.list.(type) {
	case *unstructured.UnstructuredList:
		return o.DeepCopy()
	case *metav1.PartialObjectMetadataList:
		object = &metav1.PartialObjectMetadata{}
	default:
		var err error
		object, err = scheme.Scheme.New(q.kind)
		must(err)
	}
	must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, object))
	return object
}

func (w *world) matching(q query) []runtime.Object {
	var items []runtime.Object
	for _, key := range slices.Sorted(maps.Keys(w.objects)) {
		if q.matches(w.objects[key]) {
			items = append(items, q.inForm(w.objects[key]))
		}
	}
	return items
}

func (w *world) Scheme() *runtime.Scheme { return scheme.Scheme }

func (w *world) Get(ctx context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	kind := object.GetObjectKind().GroupVersionKind().Kind
	err := w.receive(ctx, "get", kind, key.Namespace)
	w.with(func() {
		if stored := w.objects[kind+"/"+key.Namespace+"/"+key.Name]; err == nil && stored == nil {
			err = apierrors.NewNotFound(schema.GroupResource{Resource: kind}, key.Name)
		} else if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(stored.DeepCopy().Object, object)
		}
	})
	return err
}

func (w *world) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	q := newQuery(list, options)
	if err := w.receive(ctx, "list", q.kind.Kind, q.options.Namespace); err != nil {
		return err
	}
	w.with(func() {
		must(meta.SetList(list, w.matching(q)))
		list.SetResourceVersion(strconv.Itoa(len(w.history) + 1))
	})
	w.travel(ctx, q.kind.Kind)
	return nil
}

func (w *world) Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	q := newQuery(list, options)
	if err := w.receive(ctx, "watch", q.kind.Kind, q.options.Namespace); err != nil {
		return nil, err
	}
	open := &worldWatch{RaceFreeFakeWatcher: watch.NewRaceFreeFake(), query: q}
	w.with(func() {
		w.watches = append(w.watches, open)
		if version, err := strconv.Atoi(q.options.Raw.ResourceVersion); err == nil {
			open.sent = version - 1
			return
		}
		open.sent = len(w.history)
		for _, item := range w.matching(q) {
			open.Add(item)
		}
		bookmark := &unstructured.Unstructured{}
		bookmark.SetGroupVersionKind(q.kind)
		bookmark.SetResourceVersion(strconv.Itoa(len(w.history) + 1))
		bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		open.Action(watch.Bookmark, q.inForm(bookmark))
	})
	w.travel(ctx, q.kind.Kind)
	return open, nil
}

func (w *world) Skew() time.Duration { return 0 }

func (w *world) Logs(ctx context.Context, namespace, pod, container string, _ bool, _ int) (text string, err error) {
	if err = w.receive(ctx, "get", "log", namespace); err != nil {
		return "", err
	}
	w.with(func() {
		if text = w.logs[pod+"/"+container]; w.objects["Pod/"+namespace+"/"+pod] == nil {
			text, err = "", apierrors.NewNotFound(schema.GroupResource{Resource: "pods"}, pod)
		}
	})
	return text, err
}

func (w *world) Scale(context.Context, kube.Kind, string, string) (*autoscalingv1.Scale, error) {
	return nil, errors.New("a plain mapper shows no /scale")
}

// worldMapper knows the built-in kinds, and the custom ones served so far.
type worldMapper struct {
	meta.RESTMapper
	world *world
}

func (w *world) mapper() meta.RESTMapper { return worldMapper{builtInMapper, w} }

func (m worldMapper) RESTMapping(kind schema.GroupKind, versions ...string) (mapping *meta.RESTMapping, err error) {
	m.world.with(func() { mapping, err = m.world.custom.RESTMapping(kind, "v1", "v1alpha1") })
	if err == nil {
		return mapping, nil
	}
	return m.RESTMapper.RESTMapping(kind, versions...)
}
