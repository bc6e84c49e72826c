package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func TestTrouble(t *testing.T) {
	scenario(t, "readiness is noticed soon after an outage, with one notice", func(t *testing.T) {
		w := newWorld(deployment("web"), configMap("a"))
		r := w.waitFor(t, defaults, ready("web"), configMap("a")).at(5)
		w.fail(errDown, "*").put(ready("web"))
		r.at(100).shows("web", status.Unknown, "the server is down")
		w.fail(nil, "*")
		summary := r.summary()
		if summary.Outcome != resolver.OutcomeMet || summary.Elapsed > 102*time.Second || len(summary.Notices) != 1 {
			t.Errorf("%s after %s, with the notices %q", summary.Outcome, summary.Elapsed, summary.Notices)
		}
	})
	scenario(t, "an outage up to the deadline gives no verdict", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, ready("web")).at(timeout.Seconds() - 0.1)
		w.fail(errDown, "*")
		expect(t, "finding the cause", errors.Is(r.ends(resolver.OutcomeError, timeout.Seconds()).Error, errDown), true)
	})
	scenario(t, "nor does a server that has stopped answering", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, ready("web")).at(timeout.Seconds() - 1)
		w.With(func() { w.Faults["*"] = errHang })
		r.ends(resolver.OutcomeError, timeout.Seconds()+1)
	})
	scenario(t, "a moment of 403 at the start is no refusal", func(t *testing.T) {
		w := newWorld(ready("web")).fail(errRefused, "*")
		r := w.waitFor(t, defaults, ready("web"), configMap("absent")).at(1.2)
		w.fail(nil, "*")
		r.at(10).shows("absent", status.NotFound, "")
	})
	scenario(t, "no rights end the wait soon, naming what was refused", func(t *testing.T) {
		summary := newWorld().fail(errRefused, "*").waitFor(t, defaults, ready("web")).ends(resolver.OutcomeError, 3)
		expectText(t, summary.Error.Error(), "deployments.apps in namespace shop")
	})
	scenario(t, "a bad request ends it at once", func(t *testing.T) {
		newWorld().fail(apierrors.NewBadRequest("no such field"), "*").wait(t, defaults, podsOfWeb(1)).ends(resolver.OutcomeError, 0)
	})
	scenario(t, "a silent watch is read again", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, ready("web")).at(1)
		w.hold(true)
		w.put(ready("web"))
		expectText(t, r.ends(resolver.OutcomeMet, 14).Notices[0], "missed a change")
	})
	scenario(t, "and once more at the deadline", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitUpTo(t, 10*time.Second, defaults, targetOf(ready("web"))).at(1)
		w.hold(true)
		w.put(ready("web"))
		r.ends(resolver.OutcomeMet, 10)
	})
	scenario(t, "a silent watch passes nothing that has since gone", func(t *testing.T) {
		w := newWorld(deployment("web"), configMap("a"))
		r := w.waitFor(t, defaults, ready("web"), configMap("a")).at(1)
		w.hold(true)
		w.remove(configMap("a"))
		w.put(ready("web"))
		r.at(100).shows("a", status.NotFound, "")
	})
	scenario(t, "nor when it fell silent just before a read that was its only proof", func(t *testing.T) {
		w := newWorld(deployment("web"), configMap("a"))
		r := w.waitUpTo(t, time.Second, defaults, targetOf(ready("web")), targetOf(configMap("a"))).at(0.5)
		w.hold(true)
		w.remove(configMap("a"))
		w.put(ready("web"))
		r.ends(resolver.OutcomeTimeout, 1)
	})
	scenario(t, "nor when it spoke a moment before the others turned ready", func(t *testing.T) {
		w := newWorld(deployment("web"), configMap("a"))
		r := w.waitFor(t, defaults, ready("web"), configMap("a")).at(0.01)
		w.hold(true)
		w.remove(configMap("a"))
		w.fail(errDown, "Deployment").put(ready("web"))
		r.at(0.02)
		w.fail(nil, "Deployment")
		r.at(10).shows("a", status.NotFound, "")
	})
	scenario(t, "a deadline that has passed still gets a look", func(t *testing.T) {
		newWorld(ready("web")).waitUpTo(t, -1, defaults, targetOf(ready("web"))).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "a failure is reported though another kind cannot be read", func(t *testing.T) {
		failing := edited(job("migrate"), ended(batchv1.JobFailed))
		newWorld(failing).fail(errDown, "Deployment").waitFor(t, defaults, failing, ready("web")).ends(resolver.OutcomeFailed, 0)
	})
}

func TestReceivers(t *testing.T) {
	start := func(ctx context.Context) <-chan resolver.Event {
		var all []client.Object
		for i := range 1000 {
			all = append(all, configMap(fmt.Sprint(i)))
		}
		w := newWorld(all...)
		return resolver.New(w, w.mapper(), defaults).WaitForTargets(ctx, targetsOf(all))
	}
	scenario(t, "a slow one gets every resource and delays no verdict", func(t *testing.T) {
		received := 0
		for event := range start(t.Context()) {
			if received++; event.Summary != nil {
				expect(t, "the time to the verdict", event.Summary.Elapsed, 0)
			}
			time.Sleep(time.Second)
		}
		expect(t, "the number of events", received, 1001)
	})
	scenario(t, "one that cancels and leaves holds up nothing, and may come back for the summary", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		events := start(ctx)
		time.Sleep(time.Second)
		cancel()
		time.Sleep(time.Second)
		var last resolver.Event
		for range len(events) {
			last = <-events
		}
		_, open := <-events
		expect(t, "the last event", last.Type, resolver.SummaryEvent)
		expect(t, "the channel being open", open, false)
	})
	scenario(t, "a cancelled wait ends at once", func(t *testing.T) {
		r := newWorld().fail(errHang, "*").waitFor(t, defaults, ready("web")).at(2)
		r.cancel()
		expect(t, "the cause", r.ends(resolver.OutcomeInterrupted, 2).Error, context.Canceled)
	})
}
