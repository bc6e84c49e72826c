package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/test/proxy"
)

// These tests hold internal/feed to what the real server does. Its logic has tests of its own.

var forms = map[string]feed.Form{"metadata": feed.Metadata, "typed": feed.Typed, "unstructured": feed.Unstructured}

type runningFeed struct {
	t       *testing.T
	updates chan feed.Update[string]
	sync    chan struct{}
}

func (s *scene) connect() *kube.Client {
	s.t.Helper()
	c, err := kube.Connect(s.config)
	must(s.t, err)
	must(s.t, c.Catalog.Load(s.t.Context()))
	return c
}

func (s *scene) deployments() feed.Query {
	return feed.Query{Kind: appsv1.SchemeGroupVersion.WithKind("Deployment"), Form: feed.Typed, Namespace: s.namespace}
}

// startFeed reduces each object to its name.
func startFeed(t *testing.T, reader client.Reader, query feed.Query) runningFeed {
	t.Helper()
	return startFeedOn(t, feed.NewSource(kube.Adapt(reader, nil), 0), query)
}

func startFeedOn(t *testing.T, source *feed.Source, query feed.Query) runningFeed {
	t.Helper()
	r := runningFeed{t: t, updates: make(chan feed.Update[string]), sync: make(chan struct{}, 1)}
	f := &feed.Feed[string]{
		Source: source, Query: query, Sync: r.sync,
		Keep: func(object client.Object) (string, bool) { return object.GetName(), true },
		Send: func(update feed.Update[string]) {
			select {
			case r.updates <- update:
			case <-t.Context().Done():
			}
		},
	}
	var running sync.WaitGroup
	running.Go(func() { f.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return r
}

func (r runningFeed) next() feed.Update[string] {
	r.t.Helper()
	select {
	case update := <-r.updates:
		slices.Sort(update.Items)
		return update
	case <-soon(r.t).Done():
		r.t.Fatal("no update came")
		return feed.Update[string]{}
	}
}

func (r runningFeed) want(kind feed.Type, names ...string) feed.Update[string] {
	r.t.Helper()
	update := r.next()
	if update.Type != kind || !slices.Equal(update.Items, slices.Sorted(slices.Values(names))) {
		r.t.Fatalf("got %+v, want type %d with %q", update, kind, names)
	}
	return update
}

func (r runningFeed) skipTo(kind feed.Type) {
	r.t.Helper()
	eventually(r.t, func() error {
		if update := r.next(); update.Type != kind {
			return fmt.Errorf("got %+v, want type %d", update, kind)
		}
		return nil
	})
}

func TestFeedStreams(t *testing.T) {
	t.Parallel()
	for name, form := range forms {
		parallel(t, name, func(t *testing.T) {
			s := newScene(t, "a", "b")
			query := s.deployments()
			query.Form = form
			f := startFeed(t, s.connect(), query)
			f.want(feed.Synced, "a", "b")
			s.makeReady("a")
			f.want(feed.Changed, "a")

			// What happens between a cut and the next watch is not lost, and costs no list.
			cut := s.proxy.CutAtEvent(proxy.First(1, deployments), proxy.Change)
			s.remove("b")
			f.want(feed.Resumed)
			f.want(feed.Deleted, "b")
			cut.Clear()
			if verbs := s.verbs(deployments); verbs[0] != "stream" || verbs[len(verbs)-1] != "watch" {
				t.Errorf("requests: %q", verbs)
			}

			s.proxy.EndWatches(deployments, http.StatusGone)
			if err := f.want(feed.Failing).Err; !apierrors.IsResourceExpired(err) {
				t.Errorf("got %v, want the 410", err)
			}
			f.want(feed.Synced, "a")

			for _, request := range s.proxy.Requests(deployments) {
				accept := request.Header.Get("Accept")
				if strings.Contains(accept, "protobuf") != (form != feed.Unstructured) || strings.Contains(accept, "PartialObjectMetadata") != (form == feed.Metadata) {
					t.Errorf("%s accepts %s", request, accept)
				}
			}
		})
	}
}

func TestFeedFallsBackToAList(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*proxy.Proxy) *proxy.Fault{
		"refused": (*proxy.Proxy).RefuseStreamingLists,
		"error inside the stream": func(p *proxy.Proxy) *proxy.Fault {
			return p.FailAtEvent(proxy.StreamingList, proxy.AnyEvent, http.StatusInternalServerError)
		},
		"cut before the bookmark":   func(p *proxy.Proxy) *proxy.Fault { return p.CutAtEvent(proxy.Any, proxy.ClosingBookmark) },
		"stall before the bookmark": func(p *proxy.Proxy) *proxy.Fault { return p.HoldEvents(proxy.Any, proxy.ClosingBookmark) },
		"request reset":             func(p *proxy.Proxy) *proxy.Fault { return p.Abort(proxy.StreamingList) },
		"no answer":                 func(p *proxy.Proxy) *proxy.Fault { return p.Hang(proxy.StreamingList) },
	} {
		parallel(t, name, func(t *testing.T) {
			s := newScene(t, "a", "b")
			fault(s.proxy)
			f := startFeed(t, s.connect(), s.deployments())
			f.want(feed.Synced, "a", "b")
			s.makeReady("b")
			f.want(feed.Changed, "b")
			s.wantVerbs(deployments, "stream", "list", "watch")
			for _, list := range s.proxy.Requests(proxy.Verb("list")) {
				if list.URL.Query().Has("resourceVersion") {
					t.Errorf("%s may be stale", list)
				}
			}
		})
	}
}

func TestFeedWaitsAsLongAsA429Asks(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	s.proxy.Throttle(proxy.First(1, deployments), 2*time.Second)
	f := startFeed(t, s.connect(), s.deployments())
	if err := f.want(feed.Failing).Err; !apierrors.IsTooManyRequests(err) {
		t.Errorf("got %v", err)
	}
	f.want(feed.Synced, "a")
	requests := s.proxy.Requests(deployments)
	if pause := requests[1].Time.Sub(requests[0].Time); pause < 2*time.Second || !proxy.StreamingList(requests[1]) {
		t.Errorf("%s came after %s", requests[1], pause)
	}
}

func TestFeedInACrowdedNamespace(t *testing.T) {
	t.Parallel()
	skipWithoutStreamingLists(t)
	s, names := newScene(t), numbered("c", 600)
	s.createConfigMaps(names...)
	query := feed.Query{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Form: feed.Typed, Namespace: s.namespace}
	configMaps := proxy.Resource("configmaps")

	query.MaxObjects = 599
	startFeed(t, s.connect(), query).want(feed.Crowded)
	if requests := s.proxy.Requests(configMaps); len(requests) > 2 {
		t.Errorf("want no more than a count and a stream, got %v", requests)
	}

	query.MaxObjects = 600
	s.proxy.RefuseStreamingLists()
	startFeed(t, s.connect(), query).want(feed.Synced, names...)
	if pages := s.proxy.Requests(func(r proxy.Request) bool { return r.URL.Query().Has("continue") }); len(pages) != 1 {
		t.Errorf("later pages: %v", pages)
	}

	// A manager's client reads from a cache, which has neither pages nor a name selector.
	cached, err := cache.New(shared.Config(), cache.Options{DefaultNamespaces: map[string]cache.Config{s.namespace: {}}})
	must(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = cached.Start(t.Context()) })
	t.Cleanup(running.Wait)
	cached.WaitForCacheSync(soon(t))
	query.MaxObjects = 0
	startFeed(t, cached, query).want(feed.Synced, names...)
	query.Name = "c7"
	startFeed(t, cached, query).want(feed.Synced, "c7")
}

func TestFeedSyncsPastADeadConnection(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	f := startFeed(t, s.connect(), s.deployments())
	f.want(feed.Synced, "a")
	s.proxy.SilenceConnections()
	s.create("b")
	f.sync <- struct{}{}
	f.want(feed.Synced, "a", "b")
}

func TestFeedOfAKindThatComesAndGoes(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	admin, err := client.New(shared.Config(), client.Options{})
	must(t, err)
	kind := schema.GroupVersionKind{Group: s.namespace + ".example.com", Version: "v1", Kind: "Widget"}
	crd := &unstructured.Unstructured{}
	must(t, crd.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "widgets.%s"},
		"spec": {"group": "%[1]s", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": [
			{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`,
		kind.Group)))
	c := s.connect()
	must(t, admin.Create(t.Context(), crd))
	eventually(t, func() error {
		must(t, c.Catalog.Refresh(t.Context()))
		found, err := c.Catalog.Lookup(kind.GroupKind(), "")
		if err == nil && (!found.HasStatus || found.HasScale) {
			t.Errorf("got %+v", found)
		}
		return err
	})

	query := feed.Query{Kind: kind, Form: feed.Typed, Namespace: s.namespace, Name: "w"}
	watching := startFeed(t, c, query)
	watching.skipTo(feed.Synced)
	s.becomeAccount("getter", onEverything("get"))
	getting := startFeed(t, s.connect(), query)
	getting.want(feed.Synced)
	getting.want(feed.Polling)

	must(t, admin.Delete(t.Context(), crd))
	watching.skipTo(feed.KindGone)
	getting.skipTo(feed.KindGone)
}

func TestScale(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	c := s.connect()
	kind, err := c.Catalog.Lookup(s.deployments().Kind.GroupKind(), "")
	must(t, err)
	scale, err := c.Scale(t.Context(), kind, s.namespace, "web")
	if err != nil || !kind.HasScale || scale.Spec.Replicas != 1 || scale.Status.Selector != "app=web" {
		t.Errorf("got %v and %v", scale, err)
	}
	if _, err := c.Scale(t.Context(), kind, s.namespace, "absent"); !apierrors.IsNotFound(err) {
		t.Errorf("got %v", err)
	}
}
