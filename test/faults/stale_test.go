package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/proxy"
)

// silences end the flow of events with no sign of it.
var silences = map[string]func(*proxy.Proxy){
	"dead connection": (*proxy.Proxy).SilenceConnections,
	"events held":     func(p *proxy.Proxy) { p.HoldEvents(proxy.Any, proxy.AnyEvent) },
}

func TestSilenceIsSeenThrough(t *testing.T) {
	t.Parallel()
	for name, silence := range silences {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				s := newScene(t, "web")
				w := s.watching(start, "web")
				silence(s.proxy)
				s.makeReady("web")
				defer logTime(t, "ready to end", time.Now())
				w.finishWithNotices(resolver.OutcomeMet, trouble)
			})
		})
	}
}

func TestSilenceOfNewConnectionsToo(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	w := s.watching((*scene).command, "web")
	s.proxy.Silence()
	w.await(status.Unknown, "web")
	s.makeReady("web")
	s.proxy.Restore()
	defer logTime(t, "recovery", time.Now())
	w.finishWithNotices(resolver.OutcomeMet, trouble)
}

// It does not run beside the other tests, since the last read has little time.
func TestLastReadBeforeATimeout(t *testing.T) {
	for name, silence := range silences {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				w, deadline := nearDeadline(t, start, func(s *scene) {
					silence(s.proxy)
					s.makeReady("web")
				})
				defer logTime(t, "deadline to end", deadline)
				w.finish(resolver.OutcomeMet)
			})
		})
		parallel(t, name+" and not ready", func(t *testing.T) {
			w, deadline := nearDeadline(t, (*scene).command, func(s *scene) { silence(s.proxy) })
			defer logTime(t, "deadline to end", deadline)
			w.finish(resolver.OutcomeTimeout)
		})
	}
}

// In each case "old" ceases to be ready unseen, and then "new" becomes ready: they never are together.
func TestNoSuccessFromStaleData(t *testing.T) {
	t.Parallel()
	for name, blind := range map[string]func(*scene) (cure func()){
		"its reads fail": func(s *scene) func() {
			fault := s.proxy.Fail(about("old"), http.StatusServiceUnavailable)
			s.proxy.EndWatches(about("old"), 0)
			must(s.t, fault.AwaitHits(soon(s.t), 1))
			return fault.Clear
		},
		"its reads hang": func(s *scene) func() {
			fault := s.proxy.Hang(about("old"))
			s.proxy.EndWatches(about("old"), 0)
			must(s.t, fault.AwaitHits(soon(s.t), 1))
			return fault.Clear
		},
		"its resumed watch lags": func(s *scene) func() {
			s.proxy.HoldEvents(about("old"), proxy.Change)
			s.proxy.EndWatches(about("old"), 0)
			must(s.t, s.proxy.AwaitWatches(soon(s.t), about("old"), 1))
			return func() {}
		},
		"all events are held": func(s *scene) func() {
			s.proxy.HoldEvents(proxy.Any, proxy.Change)
			return func() {}
		},
		"its events are held": func(s *scene) func() {
			s.proxy.HoldEvents(about("old"), proxy.Change)
			return func() {}
		},
		"the connection is dead": func(s *scene) func() {
			s.proxy.SilenceConnections()
			return func() {}
		},
	} {
		parallel(t, name, func(t *testing.T) {
			s := newScene(t, "old", "new")
			w := s.watching((*scene).command, "old", "new")
			s.makeReady("old")
			w.await(status.Current, "old")
			cure := blind(s)
			s.setAvailable(0, "old")
			s.makeReady("new")
			w.await(status.Current, "new")
			cure()
			w.await(status.InProgress, "old")
		})
	}
}
