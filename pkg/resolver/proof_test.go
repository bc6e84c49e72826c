package resolver_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func secondsAgo(seconds int) metav1.Time {
	return metav1.NewTime(time.Now().Add(-time.Duration(seconds) * time.Second))
}

func TestNoPassOnWhatHasNotBeenSeen(t *testing.T) {
	scenario(t, "a container with only a liveness probe waits for the events", func(t *testing.T) {
		d := edited(ready("web"), unprobed, func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{PeriodSeconds: 10}
		})
		w := newWorld()
		pod := edited(w.family(d), running)
		w.put(pod)
		time.Sleep(8 * time.Second)
		w.put(edited(eventOn(pod, corev1.EventTypeWarning, "Unhealthy", "Liveness probe failed"), aboutApp))
		w.delay("Event", 3*time.Second).waitFor(t, defaults, d).at(8).shows("web", status.InProgress, "Liveness probe failed")
	})
	scenario(t, "an outage is no stable time", func(t *testing.T) {
		w := newWorld(ready("web"))
		r := w.waitFor(t, resolver.Options{StableFor: 10 * time.Second}, ready("web")).at(1)
		w.fail(errDown, "*")
		r.at(20)
		w.fail(nil, "*")
		r.at(29.9)
		expect(t, "the outcome", r.summary().Outcome, resolver.OutcomeMet)
	})
	scenario(t, "nor is the time for which a watch held back a change", func(t *testing.T) {
		w := newWorld(ready("web"))
		r := w.waitFor(t, resolver.Options{StableFor: 10 * time.Second}, ready("web")).at(1)
		w.hold(true)
		w.put(deployment("web"), ready("web"))
		r.ends(resolver.OutcomeMet, 20)
	})
	scenario(t, "the event of a Job long gone only lets its name be assumed", func(t *testing.T) {
		completed := eventOn(job("migrate"), corev1.EventTypeNormal, "Completed", "Job completed")
		completed.LastTimestamp = secondsAgo(1800)
		newWorld(completed).waitFor(t, resolver.Options{Strict: true}, job("migrate")).ends(resolver.OutcomeTimeout, timeout.Seconds())
		summary := newWorld(completed).waitFor(t, defaults, job("migrate")).ends(resolver.OutcomeMet, 30)
		expect(t, "the basis", summary.Resources[0].Basis, status.BasisAssumed)
	})
	scenario(t, "an object that matches a selector again is not deleted", func(t *testing.T) {
		a, b := edited(configMap("a"), labelled("web")), edited(configMap("b"), labelled("web"))
		w := newWorld(a, b)
		r := w.wait(t, defaults, deletionOfWeb(a)).at(1)
		w.put(edited(a, labelled("other")))
		r.at(2)
		w.put(a)
		w.remove(b)
		r.at(10).shows("a", status.InProgress, "")
		w.remove(a)
		r.ends(resolver.OutcomeMet, 10)
	})
	scenario(t, "a list that began before the last target turned ready confirms nothing", func(t *testing.T) {
		w := newWorld(deployment("web"), configMap("a")).delay("ConfigMap", time.Second)
		r := w.waitFor(t, resolver.Options{PollInterval: 2 * time.Second}, ready("web"), configMap("a")).at(3.5)
		// The ConfigMap's second poll has been answered, and the answer is on its way.
		w.remove(configMap("a"))
		w.put(ready("web"))
		r.at(20).shows("a", status.NotFound, "")
	})
}

func labelled(app string) func(*corev1.ConfigMap) {
	return func(object *corev1.ConfigMap) { object.Labels["app"] = app }
}

func deletionOfWeb(like client.Object) target.Target {
	wanted := withGoal(like, "delete")
	wanted.ID.Name, wanted.Selector = "", &target.Selector{Labels: "app=web"}
	return wanted
}

func TestCostFollowsTheInput(t *testing.T) {
	scenario(t, "a crowded cluster is read by namespace", func(t *testing.T) {
		w := newWorld()
		var deployments []client.Object
		for i := range 10 {
			d := deployment("web")
			d.Namespace, d.Spec.Selector.MatchLabels = fmt.Sprint("shop", i), map[string]string{fmt.Sprint("key", i%2): "web"}
			w.put(d)
			deployments = append(deployments, d)
		}
		for i := range 500 {
			w.put(barePod(fmt.Sprint("stranger", i)))
		}
		w.waitFor(t, defaults, deployments...).at(1)
		expect(t, "the open watches of all pods", w.watching("Pod", ""), 0)
		expect(t, "those of one namespace", w.watching("Pod", "shop9"), 1)
	})
	scenario(t, "a single look does not wait for events that only explain", func(t *testing.T) {
		w := newWorld(deployment("web")).delay("Event", 4*time.Second)
		w.waitFor(t, resolver.Options{Once: true}, ready("web")).ends(resolver.OutcomeTimeout, 1)
	})
	scenario(t, "pods that come and go during a wait for deletion are not kept", func(t *testing.T) {
		first := barePod("first")
		w := newWorld(first)
		r := w.wait(t, defaults, deletionOfWeb(first))
		for i := range 20 {
			w.put(barePod(fmt.Sprint("passing", i)))
			r.at(float64(i + 1))
			w.remove(barePod(fmt.Sprint("passing", i)))
		}
		w.remove(first)
		expect(t, "the number of rows", len(r.ends(resolver.OutcomeMet, 20).Resources), 1)
	})
}

func TestNeighbours(t *testing.T) {
	beside := func(neighbour *appsv1.Deployment) *world {
		w := newWorld(neighbour)
		w.put(edited(w.family(deployment("web")), secretMissing))
		return w
	}
	scenario(t, "one that holds the grace is named", func(t *testing.T) {
		r := beside(deployment("db")).waitFor(t, defaults, ready("web"), ready("db")).at(100)
		r.shows("web", status.InProgress, "not a failure while deployment/db is on its way")
	})
	scenario(t, "one that was stuck long before the wait holds nothing", func(t *testing.T) {
		w := beside(edited(deployment("db"), written[*appsv1.Deployment](-600, -600)))
		w.waitFor(t, defaults, ready("web"), ready("db")).ends(resolver.OutcomeFailed, 30)
	})
}
