package resolver_test

import (
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kwait/kwait/pkg/target"
)

// Each parent has one unready child at a time, which goes soon after one of another name has come.
func TestMemoryDoesNotGrowWithPastChildren(t *testing.T) {
	const warmUp, children, bytesEach = 100, 400, 200
	for name, adopt := range map[string]func(*world, *appsv1.Deployment, int) target.Target{
		"an operator's resource": func(w *world, child *appsv1.Deployment, _ int) target.Target {
			parent := widget("app", "True")
			w.serve(widgetKind, meta.RESTScopeNamespace).put(parent)
			controlledBy(child, parent)
			return targetOf(parent)
		},
		"a Kustomization": func(w *world, child *appsv1.Deployment, i int) target.Target {
			return targetOf(w.putYAML("kustomize.toolkit.fluxcd.io/v1", "Kustomization", fmt.Sprintf(
				`status: {observedGeneration: 2, conditions: [%s], lastAttemptedRevision: "main@sha1:%040x", lastAppliedRevision: "main@sha1:%040[2]x",
					inventory: {entries: [{id: shop_%s_apps_Deployment, v: v1}]}}`, isReady, i, child.Name)))
		},
	} {
		scenario(t, name, func(t *testing.T) {
			w := newWorld()
			var r *trial
			var last *appsv1.Deployment
			var heap [2]runtime.MemStats
			for i := range warmUp + children + 1 {
				child := deployment(fmt.Sprint("web-", i))
				parent := adopt(w, child, i)
				if w.put(child); last == nil {
					r = w.waitUpTo(t, 24*time.Hour, defaults, parent)
				} else {
					r.at(float64(i) + 0.5)
					w.remove(last)
				}
				last = child
				r.at(float64(i+1)).shows("app", "InProgress", "deployment/web-")

				// What the test itself keeps must not count.
				w.Compact()
				w.With(func() { w.Requests = nil })
				synctest.Wait()
				r.events = append(r.events[:0:0], r.events[len(r.events)-1])
				if i == warmUp || i == warmUp+children {
					runtime.GC()
					runtime.GC() // The second empties the pools.
					runtime.ReadMemStats(&heap[min(i-warmUp, 1)])
				}
			}
			if growth := (int64(heap[1].HeapAlloc) - int64(heap[0].HeapAlloc)) / children; growth > bytesEach {
				t.Errorf("the heap grew by %d bytes for each child that came and went", growth)
			}
		})
	}
}
