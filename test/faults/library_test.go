package faults

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/proxy"
)

// setups are the ways in which a program gets a Resolver.
var setups = map[string]setup{
	"config":              {build: fromConfig, watches: true},
	"config, polling":     {build: fromConfig, poll: 100 * time.Millisecond},
	"client":              {build: fromClient, watches: true},
	"client, polling":     {build: fromClient, poll: 100 * time.Millisecond},
	"client, and no more": {build: fromReader},
}

type setup struct {
	build   func(*scene, resolver.Options) *resolver.Resolver
	poll    time.Duration
	watches bool
}

func (u setup) resolver(s *scene) *resolver.Resolver {
	return u.build(s, resolver.Options{PollInterval: u.poll})
}

func fromConfig(s *scene, options resolver.Options) *resolver.Resolver {
	r, err := resolver.NewForConfig(s.config, options)
	must(s.t, err)
	return r
}

func fromClient(s *scene, options resolver.Options) *resolver.Resolver {
	c, err := client.NewWithWatch(s.config, client.Options{})
	must(s.t, err)
	return resolver.New(c, c.RESTMapper(), options)
}

func fromReader(s *scene, options resolver.Options) *resolver.Resolver {
	c, err := client.New(s.config, client.Options{})
	must(s.t, err)
	return resolver.New(c, c.RESTMapper(), options)
}

func eachSetup(t *testing.T, test func(*testing.T, setup)) {
	t.Helper()
	for name, u := range setups {
		parallel(t, name, func(t *testing.T) { test(t, u) })
	}
}

func TestFetchAndResolve(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, u setup) {
		s := newScene(t, "ready", "pending", "failed")
		s.makeReady("ready")
		s.makeFail("failed")
		s.createConfigMaps("settings")
		s.becomeAccount("gate", onEverything(reading...))
		ids := append(s.ids("pending", "ready", "absent", "failed", "ready"),
			resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: s.namespace, Name: "settings"},
			resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Group: "no.example.com", Kind: "Widget"}, Namespace: s.namespace, Name: "w"},
			resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Kind: "Node"}, Name: "forbidden"})
		want := []status.Status{
			status.InProgress, status.Current, status.NotFound, status.Failed, status.Current, status.Current, status.NotFound, status.Unknown,
		}
		results := u.resolver(s).FetchAndResolve(soon(t), ids)
		if len(results) != len(ids) {
			t.Fatalf("got %+v", results)
		}
		for i, result := range results {
			if result.ResourceIdentifier != ids[i] || result.Status != want[i] || apierrors.IsForbidden(result.Error) != (want[i] == status.Unknown) {
				t.Errorf("%s: got %+v, want %s", ids[i], result, want[i])
			}
		}
		s.wantVerbs(proxy.Verb("watch"))
	})
}

func TestWaitForStatus(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, u setup) {
		s := newScene(t, "web")
		var statuses, aggregates []status.Status
		var summaries []*resolver.Summary
		for event := range u.resolver(s).WaitForStatus(soon(t), s.ids("web", "late")) {
			aggregates = append(aggregates, event.AggregateStatus)
			if event.EventResource == nil {
				summaries = append(summaries, event.Summary)
				continue
			}
			if event.EventResource.ResourceIdentifier.Name != "late" {
				continue
			}
			if got := event.EventResource.Status; !slices.Contains(statuses, got) {
				switch statuses = append(statuses, got); got {
				case status.NotFound:
					s.create("late")
				case status.InProgress:
					s.makeReady("web", "late")
				default:
				}
			}
		}
		if want := []status.Status{status.NotFound, status.InProgress, status.Current}; !slices.Equal(statuses, want) {
			t.Errorf("statuses: got %q, want %q", statuses, want)
		}
		if aggregates[0] != status.Unknown || aggregates[len(aggregates)-1] != status.Current {
			t.Errorf("aggregates: %q", aggregates)
		}
		if len(summaries) != 1 || summaries[0].Outcome != resolver.OutcomeMet || len(summaries[0].Notices) > 0 {
			t.Errorf("summaries: %+v", summaries)
		}
		if watched := len(s.proxy.Requests(proxy.Verb("watch"))) > 0; watched != u.watches {
			t.Errorf("requests: %q", s.verbs(proxy.Any))
		}
	})
}

func TestWait(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, u setup) {
		s := newScene(t, "good", "bad", "slow")
		r := u.resolver(s)
		// One Resolver serves all the waits at once. Each is changed once its pods are asked for, so it was seen pending.
		waitFor := func(ctx context.Context, name string) <-chan error {
			result := make(chan error, 1)
			go func() { result <- r.Wait(ctx, s.ids(name)) }()
			must(t, s.proxy.AwaitRequests(soon(t), proxy.All(proxy.Resource("pods"), func(r proxy.Request) bool {
				return r.URL.Query().Get("labelSelector") == "app="+name || r.URL.Query().Get("labelSelector") == "app in ("+name+")"
			}), 1))
			return result
		}
		cancelled, cancel := context.WithCancel(t.Context())
		defer cancel()
		good, bad, slow := waitFor(soon(t), "good"), waitFor(soon(t), "bad"), waitFor(cancelled, "slow")

		s.makeReady("good")
		must(t, <-good)
		s.makeFail("bad")
		if err, ok := errors.AsType[*resolver.WaitError](<-bad); !ok || err.Summary.Outcome != resolver.OutcomeFailed {
			t.Errorf("got %v, want a failure", err)
		}
		cancel()
		if err := <-slow; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the cancellation", err)
		}
	})
}

// It does not run beside the other tests, since the last read has little time.
func TestWaitTimesOut(t *testing.T) {
	eachSetup(t, func(t *testing.T, u setup) {
		w, _ := nearDeadline(t, func(s *scene, timeout time.Duration, names ...string) *wait {
			return s.waitWith(u.resolver(s), timeout, names...)
		}, nil)
		w.wantText(w.finish(resolver.OutcomeTimeout).Error, context.DeadlineExceeded.Error())
	})
}

// It is not parallel, so that no other test's goroutines come and go.
func TestCancelledWaitLeavesNoGoroutine(t *testing.T) {
	s := newScene(t, "web")
	s.config = shared.Config()
	before := goleak.IgnoreCurrent()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, name := range []string{"config", "config, polling"} {
		// One event is taken, and the rest are left.
		<-setups[name].resolver(s).WaitForStatus(ctx, s.ids("web", "absent"))
	}
	cancel()
	// That includes the connections, which close once they have been idle for a while.
	eventually(t, func() error { return goleak.Find(before) })
}
