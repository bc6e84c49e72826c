package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kwait/kwait/pkg/resolver"
)

// phases gives the pod, and each phase with the seconds at which it began and ended.
func (r *trial) phases(timeline *resolver.Timeline) string {
	if timeline == nil {
		return "none"
	}
	var parts []string
	for _, p := range timeline.Phases {
		end := ""
		if !p.End.IsZero() {
			end = fmt.Sprint(p.End.Sub(r.start).Seconds())
		}
		parts = append(parts, fmt.Sprintf("%g-%s %s", p.Start.Sub(r.start).Seconds(), end, p))
	}
	return timeline.Pod + ": " + strings.Join(parts, ", ")
}

func TestTimeline(t *testing.T) {
	scenario(t, "the last phase ends with the workload, whose pod is not seen again", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := edited(w.family(web), renamed("a"), stuck("ContainerCreating", ""))
		w.put(pod)
		r := w.waitFor(t, resolver.Options{PhaseEvents: true}, web).at(2)
		w.put(edited(eventOn(pod, "Normal", "Pulling", `Pulling image "`+image+`"`), aboutApp))
		events := r.at(40).received()
		last := events[len(events)-1]
		expect(t, "the last event", last.Type, resolver.PhaseEvent)
		expect(t, "its phases", r.phases(last.EventResource.Timeline), "a: 0-2 starting, 2- pulling shop/web:v2")

		w.put(edited(eventOn(pod, "Normal", "Pulled", `Successfully pulled image "`+image+`"`), aboutApp))
		w.put(edited(pod, notReady))
		r.at(45)
		w.put(edited(web, available))
		expect(t, "the phases", r.phases(r.ends(resolver.OutcomeMet, 45).Resources[0].Timeline),
			"a: 0-2 starting, 2-40 pulling shop/web:v2, 40-45 waiting to be ready")
	})
	scenario(t, "the slowest pod need not be the last, nor is it one from before", func(t *testing.T) {
		w, web := newWorld(), edited(deployment("web"), withReplicas(3))
		pod := edited(w.family(web), renamed("earlier"))
		time.Sleep(time.Minute)
		w.put(edited(pod, running))
		time.Sleep(time.Hour)
		slow := edited(pod, renamed("slow"), notReady)
		w.put(slow)
		r := w.waitFor(t, resolver.Options{}, web).at(20)
		w.put(edited(slow, func(p *corev1.Pod) { p.Status.Conditions = edited(p, running).Status.Conditions }))
		r.at(21)
		w.put(edited(pod, renamed("quick"), notReady))
		r.at(23)
		w.put(edited(web, available))
		expect(t, "the phases", r.phases(r.ends(resolver.OutcomeMet, 23).Resources[0].Timeline),
			"slow: 0-20 waiting to be ready")
		if slices.ContainsFunc(r.received(), func(e resolver.Event) bool { return e.Type == resolver.PhaseEvent }) {
			t.Error("a PhaseEvent came unasked")
		}
	})
	scenario(t, "a child has its own", func(t *testing.T) {
		parent := widget("db", "True")
		web := edited(deployment("web"), func(d *appsv1.Deployment) { controlledBy(d, parent) })
		w := newWorld(parent).serve(widgetKind, meta.RESTScopeNamespace)
		w.put(edited(w.family(web), renamed("a"), notReady))
		r := w.waitFor(t, resolver.Options{}, parent).at(9)
		w.put(edited(web, available))
		child := r.ends(resolver.OutcomeMet, 9).Resources[0].Children.All()[0]
		expect(t, "the phases", r.phases(child.Timeline), "a: 0-9 waiting to be ready")
	})
	scenario(t, "what was ready has none", func(t *testing.T) {
		r := newWorld(ready("web")).waitFor(t, resolver.Options{}, ready("web"))
		expect(t, "the phases", r.phases(r.summary().Resources[0].Timeline), "none")
	})
}
