package faults

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/proxy"
)

const trouble = "trouble reading"

// An outage starts, and gives what ends it.
type outage func(*proxy.Proxy) (end func())

func answering(code int) outage {
	return func(p *proxy.Proxy) func() {
		fault := p.Fail(proxy.Any, code)
		p.EndWatches(proxy.Any, 0)
		return fault.Clear
	}
}

var outages = map[string]outage{
	"resets": func(p *proxy.Proxy) func() {
		p.Refuse()
		return p.Restore
	},
	"429": func(p *proxy.Proxy) func() {
		fault := p.Throttle(proxy.Any, time.Second)
		p.EndWatches(proxy.Any, 0)
		return fault.Clear
	},
	"401": answering(http.StatusUnauthorized),
	"403": answering(http.StatusForbidden),
	"404": answering(http.StatusNotFound),
	"500": answering(http.StatusInternalServerError),
	"503": answering(http.StatusServiceUnavailable),
}

// awaitSideReads keeps a fault from meeting the first read of pods, which would rightly be told as a refusal.
func (s *scene) awaitSideReads() {
	s.t.Helper()
	for _, resource := range []string{"pods", "replicasets", "events"} {
		must(s.t, s.proxy.AwaitWatches(soon(s.t), proxy.Resource(resource), 1))
	}
}

func TestUndisturbed(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, start way) {
		s := newScene(t, "web")
		w := s.watching(start, "web")
		s.makeReady("web")
		defer logTime(t, "ready to end", time.Now())
		w.finishWithNotices(resolver.OutcomeMet)
	})
}

func TestReadyDuringAnOutage(t *testing.T) {
	t.Parallel()
	for name, begin := range outages {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) { readyDuring(t, start, begin) })
			parallel(t, "plain client", func(t *testing.T) { readyDuring(t, (*scene).plainLibrary, begin) })
		})
	}
}

func readyDuring(t *testing.T, start way, begin outage) {
	t.Helper()
	s := newScene(t, "web", "api")
	w := s.watching(start, "web", "api")
	s.awaitSideReads()
	end := begin(s.proxy)
	w.await(status.Unknown, "web", "api")
	s.makeReady("web", "api")
	end()
	defer logTime(t, "recovery", time.Now())
	w.finishWithNotices(resolver.OutcomeMet, trouble)
}

func TestFailureDuringAnOutage(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	w := s.watching((*scene).command, "web")
	end := outages["503"](s.proxy)
	w.await(status.Unknown, "web")
	s.makeFail("web")
	end()
	w.finishWithNotices(resolver.OutcomeFailed, trouble)
}

func TestRepeatedCutsGetOneNotice(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*proxy.Proxy){
		"reset": (*proxy.Proxy).ResetConnections,
		"410":   func(p *proxy.Proxy) { p.EndWatches(proxy.Any, http.StatusGone) },
	} {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				s := newScene(t, "web")
				w := s.watching(start, "web")
				for range 5 {
					opened := len(s.proxy.Requests(deploymentWatches))
					cut(s.proxy)
					must(t, s.proxy.AwaitRequests(soon(t), deploymentWatches, opened+1))
					must(t, s.proxy.AwaitWatches(soon(t), deployments, 1))
					// A watch that has brought news is not taken for one that a proxy cannot carry.
					s.remove("web")
					w.await(status.NotFound, "web")
					s.create("web")
					w.await(status.InProgress, "web")
				}
				cut(s.proxy)
				s.makeReady("web")
				defer logTime(t, "recovery", time.Now())
				w.finishWithNotices(resolver.OutcomeMet, trouble)
			})
		})
	}
}

func TestOutageAtTheStart(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, start way) {
		s := newScene(t, "web")
		s.makeReady("web")
		s.proxy.Fail(proxy.First(2, proxy.Discovery), http.StatusBadGateway)
		s.proxy.Throttle(proxy.First(1, proxy.Discovery), time.Second)
		s.proxy.Fail(proxy.First(3, deployments), http.StatusForbidden)
		start(s, noDeadline, "web").finish(resolver.OutcomeMet)
	})
}

func TestOutageUpToTheDeadlineIsNoTimeout(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*scene){
		"resets":  func(s *scene) { s.proxy.Refuse() },
		"silence": func(s *scene) { s.proxy.Silence() },
		"429":     func(s *scene) { outages["429"](s.proxy) },
		"503":     func(s *scene) { outages["503"](s.proxy) },
	} {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				w, deadline := nearDeadline(t, start, begin)
				defer logTime(t, "deadline to end", deadline)
				if summary := w.finish(resolver.OutcomeError); summary.Resources[0].Status != status.Unknown {
					t.Errorf("want Unknown:%s", w)
				}
			})
		})
	}
}

func TestProxyThatCannotCarryWatches(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web", "api")
	s.proxy.Fail(proxy.Verb("watch"), http.StatusBadGateway)
	w := s.command(noDeadline, "web", "api")
	w.await(status.InProgress, "web", "api")
	must(t, s.proxy.AwaitRequests(soon(t), proxy.All(about("web"), proxy.Verb("list")), 5))
	if watches := len(s.proxy.Requests(proxy.All(about("web"), proxy.Verb("watch")))); watches > 6 {
		t.Errorf("still trying to watch, after %d requests", watches)
	}
	s.makeReady("web", "api")
	defer logTime(t, "ready to end", time.Now())
	w.finishWithNotices(resolver.OutcomeMet, trouble)
}

func TestAPIServerRestart(t *testing.T) {
	t.Parallel()
	own := cluster.ForTest(t, cluster.Options{Bare: true})
	s := newSceneOn(t, own, "web")
	// An administrator would be spared the moment of 403.
	account := s.becomeAccount("gate", onEverything(reading...))
	proxied := s.watching((*scene).command, "web")
	s.awaitSideReads()
	s.config = account.Config
	waits := []*wait{proxied, s.command(noDeadline, "web"), s.library(noDeadline, "web"), s.plainLibrary(noDeadline, "web")}
	for _, w := range waits {
		w.await(status.InProgress, "web")
	}

	own.StopAPIServer()
	for _, w := range waits {
		w.await(status.Unknown, "web")
	}
	must(t, own.StartAPIServer(t.Context()))
	s.makeReady("web")
	ready := time.Now()
	proxied.finishWithNotices(resolver.OutcomeMet, trouble)
	for _, w := range waits[1:] {
		w.wantText(w.finish(resolver.OutcomeMet).Notices[0], trouble)
	}
	logTime(t, "recovery of all four", ready)

	t.Run("as a server with no streaming lists", func(t *testing.T) {
		must(t, own.RestartAPIServer(t.Context(), 0, cluster.NoStreamingLists))
		for _, start := range ways {
			s := newSceneOn(t, own, "web")
			w := s.watching(start, "web")
			s.makeReady("web")
			ready := time.Now()
			w.finishWithNotices(resolver.OutcomeMet)
			logTime(t, "ready to end", ready)
			if verbs := s.verbs(deployments); !slices.Equal(verbs[:3], []string{"stream", "list", "watch"}) {
				t.Errorf("requests: %q", verbs)
			}
		}
	})
}
