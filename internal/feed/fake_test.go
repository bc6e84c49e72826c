package feed

import (
	"context"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

// newFake has a scheme of its own, since the fake client adds to it.
func newFake(t *testing.T) *fake.ClientBuilder {
	t.Helper()
	own := runtime.NewScheme()
	must(t, scheme.AddToScheme(own))
	return fake.NewClientBuilder().WithScheme(own)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setState(ctx context.Context, c client.Client, object client.Object, state string) error {
	object.SetLabels(map[string]string{"state": state})
	return c.Update(ctx, object)
}

// No time passes in these tests: a library user's own tests are not slowed by a stall.
func TestFakeClient(t *testing.T) {
	for _, test := range []struct {
		query    Query
		form     Form
		object   func(name, state string) client.Object
		wantType string
	}{
		{allConfigMaps, Typed, asObject(configMap), "*v1.ConfigMap"},
		{allConfigMaps, Metadata, asObject(configMap), "*v1.PartialObjectMetadata"},
		{allConfigMaps, Unstructured, asObject(configMap), "*unstructured.Unstructured"},
		{allWidgets, Typed, asObject(widget), "*unstructured.Unstructured"},
		{allWidgets, Metadata, asObject(widget), "*v1.PartialObjectMetadata"},
	} {
		for _, name := range []string{"", "a"} {
			bubble(t, fmt.Sprintf("%s in form %d named %q", test.query.Resource, test.form, name), func(t *testing.T) {
				query, a := test.query, test.object("a", "1")
				query.Form, query.Name = test.form, name
				c := newFake(t).WithObjects(a).Build()
				r := run(t, sourceOf(c, 0), query)
				updates := r.want("synced a=1")
				must(t, setState(t.Context(), c, a, "2"))
				updates = append(updates, r.want("changed a=2")...)
				r.sync <- struct{}{}
				r.want("synced a=2")
				must(t, c.Delete(t.Context(), a))
				for _, update := range append(updates, r.want("deleted a=2")...) {
					object := update.Items[0]
					if got, kind := fmt.Sprintf("%T", object), object.GetObjectKind().GroupVersionKind(); got != test.wantType || kind != query.Kind {
						t.Errorf("got a %s of kind %q", got, kind)
					}
				}
			})
		}
	}
	bubble(t, "ignores other names", func(t *testing.T) {
		c := newFake(t).Build()
		r := run(t, sourceOf(c, 0), onlyA())
		r.want("synced")
		must(t, c.Create(t.Context(), configMap("b", "1")))
		must(t, c.Create(t.Context(), configMap("a", "1")))
		r.want("changed a=1")
	})
	bubble(t, "selects by label", func(t *testing.T) {
		query, a := allConfigMaps, configMap("a", "in")
		query.Labels = labels.SelectorFromSet(labels.Set{"state": "in"})
		c := newFake(t).WithObjects(a, configMap("b", "out")).Build()
		r := run(t, sourceOf(c, 0), query)
		r.want("synced a=in")
		must(t, c.Create(t.Context(), configMap("c", "out")))
		must(t, setState(t.Context(), c, a, "out"))
		r.want("deleted a=out")
	})
	bubble(t, "selects by an indexed field", func(t *testing.T) {
		query := allConfigMaps
		query.Fields = fields.OneTermEqualSelector("state", "in")
		c := newFake(t).WithIndex(configMap("", ""), "state", func(o client.Object) []string { return []string{o.GetLabels()["state"]} }).Build()
		r := run(t, sourceOf(c, 0), query)
		r.want("synced")
		must(t, c.Create(t.Context(), configMap("a", "out")))
		r.want()
		must(t, c.Create(t.Context(), configMap("b", "in")))
		r.want("changed b=in")
	})
	bubble(t, "misses no change made just after the list", func(t *testing.T) {
		a := configMap("a", "1")
		c := newFake(t).WithObjects(a).WithInterceptorFuncs(interceptor.Funcs{
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				if err := c.List(ctx, list, options...); err != nil {
					return err
				}
				return setState(ctx, c, a, "2")
			},
		}).Build()
		run(t, sourceOf(c, 0), allConfigMaps).want("synced a=1", "changed a=2")
	})
	bubble(t, "passes the check for crowding", func(t *testing.T) {
		source := sourceOf(newFake(t).WithObjects(configMap("a", "1"), widget("a", "1")).Build(), 0)
		for _, query := range []Query{allConfigMaps, allWidgets} {
			query.MaxObjects = 100
			run(t, source, query).want("synced a=1")
		}
	})
	bubble(t, "is polled when it is only a reader", func(t *testing.T) {
		a := configMap("a", "1")
		c := newFake(t).WithObjects(a).Build()
		r := run(t, sourceOf(struct{ client.Reader }{c}, 0), onlyA())
		r.want("synced a=1")
		must(t, setState(t.Context(), c, a, "2"))
		time.Sleep(defaultPoll)
		r.want("synced a=2")
	})
}

func asObject[T client.Object](build func(name, state string) T) func(name, state string) client.Object {
	return func(name, state string) client.Object { return build(name, state) }
}
