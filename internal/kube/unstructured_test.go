package kube

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const widget = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"web","generation":1,` +
	`"managedFields":[{"manager":"kubectl","fieldsType":"FieldsV1","fieldsV1":{"f:spec":{"f:numbers":{}}}}]},` +
	`"spec":{"numbers":[0,1.0,1e3,-1.5,9007199254740993],"none":null,"text":"\u00e9"},` +
	`"status":{"conditions":[{"type":"Ready","status":"True","reason":"Ready","message":"Up to date"}]}}`

func widgetList() *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "WidgetList"})
	return list
}

// answeringWidgets gives that body for any read of widgets.
func answeringWidgets(tb testing.TB, body string) *Client {
	tb.Helper()
	c, err := Connect(&rest.Config{Host: host, Transport: handledBy(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/apis/example.com/v1/widgets" {
			serveDocuments(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	})})
	if err == nil {
		err = c.Catalog.Load(tb.Context())
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func allEvents(tb testing.TB, from watcher) (events []watch.Event) {
	tb.Helper()
	w, err := from.Watch(tb.Context(), widgetList())
	if err != nil {
		tb.Fatal(err)
	}
	for event := range w.ResultChan() {
		events = append(events, event)
	}
	return events
}

func TestUnstructuredIsReadAsByClientGo(t *testing.T) {
	c := answeringWidgets(t, `{"apiVersion":"example.com/v1","kind":"WidgetList",`+
		`"metadata":{"resourceVersion":"7","continue":"on","remainingItemCount":3},"items":[`+widget+`]}`)
	got, want := widgetList(), widgetList()
	must(t, c.List(t.Context(), got, client.InNamespace("ignored")))
	must(t, c.WithWatch.List(t.Context(), want))
	delete(want.Object, "items")
	if diff := cmp.Diff(want, got); diff != "" || len(got.Items) != 1 {
		t.Errorf("the list differs: %s", diff)
	}

	c = answeringWidgets(t, `{"type":"ADDED","object":`+widget+`}{"type":"DELETED","object":`+widget+`}{"type":"ADD`)
	events := allEvents(t, c)
	if diff := cmp.Diff(allEvents(t, c.WithWatch), events); diff != "" || len(events) != 2 {
		t.Errorf("the events differ: %s", diff)
	}
}

func TestUnstructuredThatIsNoAnswer(t *testing.T) {
	for _, body := range []string{`<html>`, `{}`, `{"kind":"Status"}`, `{"kind":"WidgetList","items":[` + widget, ``} {
		if err := answeringWidgets(t, body).List(t.Context(), widgetList()); err == nil {
			t.Errorf("%q passes for a list", body)
		}
	}
	for _, body := range []string{`<html>`, `{}`, `{"type":"ADDED"}`, `{"type":"NEW","object":` + widget + `}`} {
		events := allEvents(t, answeringWidgets(t, body))
		if len(events) != 1 || !apierrors.HasStatusCause(apierrors.FromObject(events[0].Object), WatchBroken) {
			t.Errorf("%q gives %v", body, events)
		}
	}
	expired := `{"type":"ERROR","object":{"kind":"Status","status":"Failure","reason":"Expired","code":410}}`
	events := allEvents(t, answeringWidgets(t, expired))
	if !apierrors.IsResourceExpired(apierrors.FromObject(events[0].Object)) {
		t.Errorf("got %v", events)
	}
}

func BenchmarkUnstructuredWatch(b *testing.B) {
	const count = 1000
	c := answeringWidgets(b, strings.Repeat(fmt.Sprintln(`{"type":"ADDED","object":`+widget+`}`), count))
	for name, from := range map[string]watcher{"kwait": c, "client-go": c.WithWatch} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				allEvents(b, from)
			}
			b.ReportMetric(float64(b.Elapsed()/time.Microsecond)/float64(b.N*count), "µs/object")
		})
	}
}
