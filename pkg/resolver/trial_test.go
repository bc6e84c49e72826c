package resolver_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

const timeout = 5 * time.Minute

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// trial is one wait under a fake clock.
type trial struct {
	t      *testing.T
	start  time.Time
	cancel context.CancelFunc
	done   chan struct{}

	mu     sync.Mutex
	events []resolver.Event
}

// scenario runs a subtest under a fake clock, which fails it if a goroutine is left.
func scenario(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func targetOf(object client.Object) target.Target {
	return target.Target{ID: target.ID{GroupKind: loose(object).GroupVersionKind().GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()}}
}

func withGoal(object client.Object, goals ...string) target.Target {
	wanted := targetOf(object)
	wanted.Goal.For = goals
	return wanted
}

func withManifest(object client.Object, manifest target.Manifest) target.Target {
	wanted := targetOf(object)
	wanted.Manifest = &manifest
	return wanted
}

func (w *world) waitFor(t *testing.T, options resolver.Options, objects ...client.Object) *trial {
	return w.wait(t, options, targetsOf(objects)...)
}

func targetsOf(objects []client.Object) []target.Target {
	targets := make([]target.Target, len(objects))
	for i, object := range objects {
		targets[i] = targetOf(object)
	}
	return targets
}

func (w *world) wait(t *testing.T, options resolver.Options, targets ...target.Target) *trial {
	return w.waitUpTo(t, timeout, options, targets...)
}

func (w *world) waitUpTo(t *testing.T, limit time.Duration, options resolver.Options, targets ...target.Target) *trial {
	return startTrial(t, limit, resolver.New(w, w.mapper(), options), targets)
}

func startTrial(t *testing.T, limit time.Duration, waiter *resolver.Resolver, targets []target.Target) *trial {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	r := &trial{t: t, start: time.Now(), cancel: cancel, done: make(chan struct{})}
	events := waiter.WaitForTargets(ctx, targets)
	go func() {
		defer close(r.done)
		for event := range events {
			r.mu.Lock()
			r.events = append(r.events, event)
			r.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-r.done
		if t.Failed() {
			t.Log("events:\n" + r.String())
		}
	})
	synctest.Wait()
	return r
}

func (r *trial) received() []resolver.Event {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

func (r *trial) String() string {
	var text strings.Builder
	for _, event := range r.events {
		fmt.Fprintf(&text, "%7s %-10s %s", event.Time.Sub(r.start), event.AggregateStatus, event.Notice)
		if result := event.EventResource; result != nil {
			fmt.Fprintf(&text, "%s: %s: %s (removed: %t)", result.ResourceIdentifier, result.Status, result.Message, result.Removed)
		} else if event.Summary != nil {
			fmt.Fprintf(&text, "%s, %v, notices %q", event.Summary.Outcome, event.Summary.Error, event.Summary.Notices)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// at moves the clock to that many seconds after the start, when the wait must still be going on.
func (r *trial) at(seconds float64) *trial {
	r.t.Helper()
	time.Sleep(time.Until(r.start.Add(time.Duration(seconds * float64(time.Second)))))
	if events := r.received(); len(events) > 0 && events[len(events)-1].Summary != nil {
		r.t.Fatalf("the wait ended before %gs", seconds)
	}
	return r
}

// shows checks the last event of the resource with that name.
func (r *trial) shows(name string, want status.Status, text string) {
	r.t.Helper()
	for _, event := range slices.Backward(r.received()) {
		if result := event.EventResource; result != nil && result.ResourceIdentifier.Name == name {
			if result.Removed || result.Status != want || !strings.Contains(result.Message, text) {
				r.t.Fatalf("%q is %s: %s; want %s: %s", name, result.Status, result.Message, want, text)
			}
			return
		}
	}
	r.t.Fatalf("%q has not been reported", name)
}

func (r *trial) summary() *resolver.Summary {
	r.t.Helper()
	<-r.done
	last := r.events[len(r.events)-1]
	if slices.IndexFunc(r.events, func(e resolver.Event) bool { return e.Summary != nil }) != len(r.events)-1 {
		r.t.Fatal("there must be one summary, and it must be last")
	}
	return last.Summary
}

// ends checks the outcome, and that it came within a second of the time given.
func (r *trial) ends(want resolver.Outcome, seconds float64) *resolver.Summary {
	r.t.Helper()
	summary := r.summary()
	if took := summary.Elapsed.Seconds(); summary.Outcome != want || took < seconds || took > seconds+1 {
		r.t.Fatalf("%s after %gs; want %s after %gs", summary.Outcome, took, want, seconds)
	}
	return summary
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v; want %v", what, got, want)
	}
}

func expectText(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("%q is not in:\n%s", part, got)
	}
}
