package resolver_test

import (
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/apitest"
)

var (
	errRefused = apierrors.NewForbidden(schema.GroupResource{Resource: "things"}, "", errors.New("no rights"))
	errDown    = apierrors.NewInternalError(errors.New("the server is down"))
	errHang    = apitest.ErrHang

	builtInMapper = apitest.BuiltInMapper()
)

// world is the API server in memory, with the short words that scenarios are written in.
type world struct {
	*apitest.Server
	logs map[string]string
}

func newWorld(objects ...client.Object) *world {
	server := apitest.New()
	w := &world{server, server.LogTexts}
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

func (w *world) put(objects ...client.Object) {
	for _, object := range objects {
		w.Write(watch.Modified, loose(object))
	}
}

func (w *world) remove(objects ...client.Object) {
	for _, object := range objects {
		w.Write(watch.Deleted, loose(object))
	}
}

func (w *world) hold(holding bool) { w.With(func() { w.Held[apitest.AllKinds] = holding }) }

// holdKind keeps the changes of one kind from the watches, and lets go of any other.
func (w *world) holdKind(kind string) { w.With(func() { w.Held = map[string]bool{kind: true} }) }

func (w *world) delay(kind string, by time.Duration) *world {
	w.With(func() { w.Delays = map[string]time.Duration{kind: by} })
	return w
}

// watching counts the open watches of a kind in a namespace, or with "" in all.
func (w *world) watching(kind, namespace string) (n int) {
	for _, watched := range w.Watching(kind) {
		if watched == namespace {
			n++
		}
	}
	return n
}

func (w *world) fail(err error, kinds ...string) *world {
	w.Fail(err, kinds...)
	return w
}

func (w *world) cut(err *apierrors.StatusError) { w.Cut(apitest.AllKinds, err) }

func (w *world) serve(kind schema.GroupVersionKind, scope meta.RESTScope) *world {
	w.Serve(kind, scope)
	return w
}

func (w *world) mapper() meta.RESTMapper { return w.Discovery() }

// asked counts the requests that contain the text, such as "watch Pod".
func (w *world) asked(text string) (n int) {
	w.With(func() {
		for _, request := range w.Requests {
			if strings.Contains(request.Verb+" "+request.Kind.Kind+" in "+request.Namespace+";", text) {
				n++
			}
		}
	})
	return n
}
