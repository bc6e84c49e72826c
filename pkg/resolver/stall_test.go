package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/pkg/resolver"
)

func TestStallTimeout(t *testing.T) {
	stalls := resolver.Options{StallTimeout: 20 * time.Second, Grace: time.Hour}
	scenario(t, "it ends a wait in which nothing happens, with the diagnosis", func(t *testing.T) {
		summary := withBrokenWeb().waitFor(t, stalls, ready("web"), configMap("absent")).ends(resolver.OutcomeTimeout, 20)
		expect(t, "the error", summary.Error.Error(), "nothing has made progress for 20s")
		expect(t, "being a deadline", errors.Is(summary.Error, context.DeadlineExceeded), true)
		expectText(t, summary.Resources[0].Diagnosis.Cause, "keys")
	})
	scenario(t, "a new high-water mark is progress, and to regain one is not", func(t *testing.T) {
		withAvailable := func(n int32) *appsv1.Deployment {
			return edited(deployment("web"), withReplicas(5), func(d *appsv1.Deployment) { d.Status.AvailableReplicas = n })
		}
		w := newWorld(withAvailable(0))
		r := w.waitFor(t, stalls, ready("web"))
		for i, n := range []int32{1, 2, 3, 2, 3} {
			r.at(float64(9 * (i + 1)))
			w.put(withAvailable(n))
		}
		r.ends(resolver.OutcomeTimeout, 47)
	})
	scenario(t, "a crash loop is none", func(t *testing.T) {
		w := newWorld()
		pod := w.family(deployment("web"))
		w.put(edited(pod, crashed(1)))
		r := w.waitFor(t, stalls, ready("web"))
		for i := range int32(4) {
			r.at(float64(4*i + 2))
			w.put(edited(pod, notReady))
			r.at(float64(4*i + 3))
			w.put(edited(pod, crashed(i+2)))
		}
		r.ends(resolver.OutcomeTimeout, 20)
	})
	scenario(t, "nor is an operator's count of its tries, but its next step is", func(t *testing.T) {
		w, parent := withParent("False")
		r := w.waitFor(t, stalls, parent)
		for i, message := range []string{"creating volumes", "try 1 failed", "try 2 failed"} {
			r.at(float64(10 * (i + 1)))
			w.put(edited(parent, func(o *unstructured.Unstructured) {
				o.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": "False", "message": message}}}
			}))
		}
		r.ends(resolver.OutcomeTimeout, 40)
	})
	scenario(t, "a pull in flight is no stall", func(t *testing.T) {
		w := newWorld()
		pod := edited(w.family(deployment("web")), stuck("ContainerCreating", ""))
		w.put(pod, edited(eventOn(pod, corev1.EventTypeNormal, "Pulling", fmt.Sprintf("Pulling image %q", image)), aboutApp))
		r := w.waitFor(t, stalls, ready("web")).at(200)
		w.put(edited(pod, notReady))
		r.ends(resolver.OutcomeTimeout, 220)
	})
	scenario(t, "nor is a time that kwait waits out", func(t *testing.T) {
		options := resolver.Options{StallTimeout: 20 * time.Second, StableFor: time.Minute}
		newWorld(ready("web")).waitFor(t, options, ready("web")).ends(resolver.OutcomeMet, 60)
	})
	scenario(t, "nor progress that a watch held back", func(t *testing.T) {
		w := newWorld(edited(deployment("web"), withReplicas(2)))
		r := w.waitFor(t, resolver.Options{StallTimeout: 5 * time.Second}, ready("web")).at(1)
		w.hold(true)
		w.put(edited(deployment("web"), withReplicas(2), func(d *appsv1.Deployment) { d.Status.AvailableReplicas = 1 }))
		r.ends(resolver.OutcomeTimeout, 10)
	})
	scenario(t, "an outage is no verdict", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, stalls, ready("web")).at(1)
		w.fail(errDown, "*")
		r.ends(resolver.OutcomeError, 20)
	})
}
