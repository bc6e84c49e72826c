package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	gadgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Gadget"}
)

// discoveryServer serves documents that a test can change, and records the paths asked for. An empty document hangs.
type discoveryServer struct {
	mutex     sync.Mutex
	documents map[string]string
	paths     []string
}

func newDiscoveryServer(t *testing.T) (*discoveryServer, *Catalog) {
	t.Helper()
	server := &discoveryServer{documents: maps.Clone(documents)}
	return server, through(t, server.roundTrip).Catalog
}

func (s *discoveryServer) roundTrip(r *http.Request) (*http.Response, error) {
	s.mutex.Lock()
	s.paths = append(s.paths, r.URL.Path)
	document, known := s.documents[r.URL.Path]
	s.mutex.Unlock()
	switch {
	case !known:
		return answering(http.StatusNotFound, "")(r)
	case document == "":
		return silent(r)
	}
	return handledBy(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, document)
	})(r)
}

func (s *discoveryServer) wantPaths(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(slices.Sorted(slices.Values(s.paths)), " "); got != want {
		t.Errorf("requests: got %q, want %q", got, want)
	}
	s.paths = nil
}

func resolveOne(t *testing.T, catalog *Catalog, kind schema.GroupVersionKind, refresh bool) Resolution {
	t.Helper()
	resolutions, err := Resolve(t.Context(), catalog, []schema.GroupVersionKind{kind}, refresh)
	must(t, err)
	return resolutions[0]
}

func TestOnlyTheWantedGroupsAreDiscovered(t *testing.T) {
	server, catalog := newDiscoveryServer(t)
	must(t, resolveOne(t, catalog, widgetKind, false).Err)
	server.wantPaths(t, "/api /apis /apis/example.com/v1 /apis/example.com/v2")

	late := schema.GroupVersionKind{Group: "late.example.com", Kind: "Widget"}
	if err := resolveOne(t, catalog, late, true).Err; !meta.IsNoMatchError(err) {
		t.Errorf("a kind of no group gave %v", err)
	}
	server.wantPaths(t, "/api /apis")

	if _, err := catalog.Lookup(schema.GroupKind{Kind: "Pod"}, ""); err == nil || meta.IsNoMatchError(err) {
		t.Errorf("a kind of a group that was not read gave %v", err)
	}
	for _, kind := range []schema.GroupKind{{Kind: "Pod"}, {Kind: "Pod"}, widgetKind.GroupKind()} {
		_, err := catalog.RESTMapping(kind, "v1")
		must(t, err)
	}
	server.wantPaths(t, "/api/v1")
}

func TestAggregatedDiscoveryNeedsOnlyTheIndex(t *testing.T) {
	server, catalog := newDiscoveryServer(t)
	server.documents["/api"] = `{"items": []}`
	server.documents["/apis"] = `{"apiVersion": "apidiscovery.k8s.io/v2beta1", "items": [
		{"metadata": {"name": "example.com"}, "versions": [{"version": "v1", "resources": [{
			"resource": "widgets", "responseKind": {"kind": "Widget"}, "scope": "Namespaced", "shortNames": ["wg"],
			"subresources": [{"subresource": "status", "responseKind": {"kind": "Widget"}}]}]}]},
		{"metadata": {"name": "down.example.com"}, "versions": [{"version": "v1", "freshness": "Stale"}]}]}`
	resolutions, err := Resolve(t.Context(), catalog, []schema.GroupVersionKind{
		{Group: "example.com", Kind: "wg"}, gadgetKind, {Group: "down.example.com", Kind: "Widget"},
	}, false)
	must(t, err)
	if got := fmt.Sprint(resolutions[0]); got != "{{example.com/v1, Kind=Widget widgets widget [wg] [] true true false} <nil>}" {
		t.Errorf("got %s", got)
	}
	if missing, down := resolutions[1].Err, resolutions[2].Err; !meta.IsNoMatchError(missing) || down == nil || meta.IsNoMatchError(down) {
		t.Errorf("got %v and %v", missing, down)
	}
	server.wantPaths(t, "/api /apis")
}

func TestALaterWaitDiscoversAgain(t *testing.T) {
	server, catalog := newDiscoveryServer(t)
	must(t, catalog.Load(t.Context()))
	if resolveOne(t, catalog, widgetKind, false).Kind.HasStatus {
		t.Fatal("the kind has a status from the start")
	}
	server.wantPaths(t, "/api /apis /apis/example.com/v1 /apis/example.com/v2")
	server.documents["/apis/example.com/v1"] = `{"resources": [{"name": "widgets", "kind": "Widget"}, {"name": "widgets/status"}]}`
	if !resolveOne(t, catalog, widgetKind, false).Kind.HasStatus {
		t.Error("the new status subresource was not found")
	}
}

func TestRelatedKindsShareTheDiscoveryOfTheirWait(t *testing.T) {
	server, catalog := newDiscoveryServer(t)
	must(t, resolveOne(t, catalog, widgetKind, false).Err)
	server.paths = nil
	must(t, ResolveMore(t.Context(), catalog, schema.GroupVersionKind{Kind: "Pod"}).Err)
	must(t, ResolveMore(t.Context(), catalog, widgetKind).Err)
	server.wantPaths(t, "/api/v1")

	server.documents["/apis/example.com/v1"] = `{"resources": [{"name": "gadgets", "kind": "Gadget"}]}`
	must(t, ResolveMore(t.Context(), catalog, gadgetKind).Err)
}

func TestAKindIsNotMissingOnTheWordOfAnEarlierDiscovery(t *testing.T) {
	server, catalog := newDiscoveryServer(t)
	must(t, catalog.Load(t.Context()))
	catalog.Discover(t.Context(), gadgetKind.Group)
	server.documents["/apis/example.com/v1"] = `{"resources": [{"name": "gadgets", "kind": "Gadget"}]}`
	must(t, resolveOne(t, catalog, gadgetKind, false).Err)
}

func TestRediscoveryTimesOut(t *testing.T) {
	for _, path := range []string{"/api", "/apis", "/apis/example.com/v1"} {
		bubble(t, path, func(t *testing.T) {
			server, catalog := newDiscoveryServer(t)
			resolveOne(t, catalog, gadgetKind, false)
			server.documents[path] = ""
			start := time.Now()
			err := resolveOne(t, catalog, gadgetKind, true).Err
			if !errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded) || time.Since(start) != answerWithin {
				t.Errorf("got %v after %s", err, time.Since(start))
			}
		})
	}
}

// A proxy's 404 must not pass for a deleted CRD.
func TestA404IsNoMissingKind(t *testing.T) {
	for _, path := range []string{"/apis", "/apis/example.com/v1"} {
		server, catalog := newDiscoveryServer(t)
		resolveOne(t, catalog, gadgetKind, false)
		delete(server.documents, path)
		if err := resolveOne(t, catalog, gadgetKind, true).Err; err == nil || meta.IsNoMatchError(err) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAssumedKindsResolveBeforeDiscoveryEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := through(t, func(r *http.Request) (*http.Response, error) {
			time.Sleep(time.Second)
			return handledBy(serveDocuments)(r)
		}).Catalog
		loaded := make(chan error)
		go func() { loaded <- catalog.Load(t.Context()) }()
		assumed := []Kind{{GVK: widgetKind, Plural: "widgets"}, {GVK: gadgetKind, Plural: "gadgets"}}
		if !catalog.Assume(t.Context(), assumed) {
			t.Fatal("nothing was assumed")
		}
		start := time.Now()
		must(t, resolveOne(t, catalog, gadgetKind, false).Err)
		if time.Since(start) > 0 || catalog.Confirms(widgetKind.GroupKind(), "v1") {
			t.Error("the assumption waited for discovery, or was confirmed without it")
		}

		must(t, <-loaded)
		catalog.Discover(t.Context(), widgetKind.Group)
		if !catalog.Confirms(widgetKind.GroupKind(), "v1") {
			t.Error("a kind that is served was not confirmed")
		}
		if catalog.Confirms(gadgetKind.GroupKind(), "v1") || catalog.Confirms(widgetKind.GroupKind(), "") {
			t.Error("a kind that is not served, or another preferred version, was confirmed")
		}
	})
}
