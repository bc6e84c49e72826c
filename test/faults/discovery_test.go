package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/proxy"
)

// withoutAggregatedDiscovery makes the server answer as one that has only the older form. It is no fault of its own:
// it changes each request, which the proxy then passes on.
func (s *scene) withoutAggregatedDiscovery() {
	s.proxy.Fail(func(r proxy.Request) bool {
		if proxy.Discovery(r) {
			r.Header.Set("Accept", "application/json")
		}
		return false
	}, http.StatusTeapot)
}

// wantDiscovered checks the API versions whose kinds were asked for.
func (s *scene) wantDiscovered(want ...string) {
	s.t.Helper()
	var got []string
	for _, request := range s.proxy.Requests(proxy.Discovery) {
		if path := request.URL.Path; path != "/api" && path != "/apis" {
			got = append(got, path)
		}
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		s.t.Errorf("discovered %q, want %q", got, want)
	}
}

func TestServerWithoutAggregatedDiscovery(t *testing.T) {
	t.Parallel()
	parallel(t, "only the targets' groups are discovered", func(t *testing.T) {
		s := newScene(t)
		s.withoutAggregatedDiscovery()
		s.createConfigMaps("settings")
		s.kwait("cm/settings").finishWithNotices(resolver.OutcomeMet)
		s.wantDiscovered("/api/v1")
	})
	parallel(t, "pods are read though they are no targets", func(t *testing.T) {
		eachWay(t, func(t *testing.T, start way) {
			s := newScene(t, "web")
			s.withoutAggregatedDiscovery()
			w := s.watching(start, "web")
			must(t, s.proxy.AwaitWatches(soon(t), proxy.Resource("pods"), 1))
			s.makeReady("web")
			w.finishWithNotices(resolver.OutcomeMet)
			s.wantDiscovered("/api/v1", "/apis/apps/v1")
		})
	})
	parallel(t, "a missing kind costs the index alone", func(t *testing.T) {
		s := newScene(t)
		s.withoutAggregatedDiscovery()
		w := s.kwait("--timeout=1h", "--logs=0", "--for=create", "widgets.absent.invalid/w")
		w.await(status.NotFound, "w")
		must(t, s.proxy.AwaitRequests(soon(t), proxy.Discovery, 8))
		s.wantDiscovered()
	})
	parallel(t, "a category has all its kinds", func(t *testing.T) {
		s := newScene(t, "web")
		s.withoutAggregatedDiscovery()
		s.kwait("all", "--all", "--timeout=0").finish(resolver.OutcomeTimeout)
		isOtherGroup := func(r proxy.Request) bool { return r.URL.Path == "/apis/networking.k8s.io/v1" }
		if len(s.proxy.Requests(isOtherGroup)) == 0 {
			t.Error("a group with no built-in kind of the category was not discovered")
		}
	})
}

func TestBuiltInKindsAreReadWhileDiscoveryIsUnderWay(t *testing.T) {
	t.Parallel()
	skipWithoutStreamingLists(t)
	s := newScene(t, "web")
	s.makeReady("web")
	hang := s.proxy.Hang(proxy.Discovery)
	w := s.command(noDeadline, "web")
	must(t, s.proxy.AwaitRequests(soon(t), deployments, 1))
	hang.Clear()
	w.finishWithNotices(resolver.OutcomeMet)
	if requests := s.proxy.Requests(deployments); len(requests) != 1 {
		t.Errorf("want one read, got %s", requests)
	}
}

// The Deployment could be read, and is ready, but discovery has the last word.
func TestBuiltInKindThatIsNotServed(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	s.makeReady("web")
	s.proxy.Handle(func(r proxy.Request) bool { return r.URL.Path == "/apis" }, func(w http.ResponseWriter, r *http.Request) {
		if s.proxy.AwaitRequests(r.Context(), deployments, 1) == nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"kind": "APIGroupList", "groups": []}`)
		}
	})
	w := s.kwait("-f", writeFile(t, "web.yaml", manifest("apps/v1", "Deployment", s.namespace, "web")))
	w.hearUntil(func() bool { return false })
	refused := w.process.exitCode() == 2 && strings.Contains(w.process.stderr.String(), "apps/v1 has no kind Deployment")
	if !refused || len(w.heard) > 0 {
		t.Errorf("exit code %d:%s", w.process.exitCode(), w)
	}
}

// An API server that has just started answers discovery before it knows all its groups.
func TestUnknownTypeIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	s.makeReady("web")
	isIndex := func(r proxy.Request) bool { return r.URL.Path == "/apis" }
	s.proxy.Handle(proxy.First(2, isIndex), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, `{"kind": "APIGroupList", "groups": []}`)
	})
	s.kwait("deploy/web").finishWithNotices(resolver.OutcomeMet)
}
