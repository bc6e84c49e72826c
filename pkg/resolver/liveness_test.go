package resolver_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func TestLivenessOfAReadyPod(t *testing.T) {
	web := edited(deployment("web"), func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{PeriodSeconds: 2}
	})
	for name, want := range map[string]float64{"Liveness": 12, "Readiness": 6} {
		scenario(t, "after a failure of the probe for "+name, func(t *testing.T) {
			w := newWorld()
			pod := edited(w.family(web), notReady)
			w.put(pod)
			r := w.waitFor(t, defaults, web).at(5)
			w.put(edited(eventOn(pod, corev1.EventTypeWarning, "Unhealthy", name+" probe failed"), aboutApp))
			r.at(6)
			pod.Status.ContainerStatuses[0].Ready, pod.Status.Conditions[0].Status = true, corev1.ConditionTrue
			w.put(pod)
			r.at(6)
			w.put(edited(web, available))
			r.ends(met, want)
		})
	}
	scenario(t, "once the kubelet drops its warnings, silence counts only when a kill would have come", func(t *testing.T) {
		w, web := newWorld(), edited(web, func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].LivenessProbe.FailureThreshold = 15
		})
		pod := edited(w.family(web), notReady)
		w.put(pod)
		r := w.waitFor(t, defaults, web).at(5)
		w.put(edited(eventOn(pod, corev1.EventTypeWarning, "Unhealthy", "Liveness probe failed"), aboutApp, func(e *corev1.Event) { e.Count = 25 }))
		r.at(6)
		pod.Status.ContainerStatuses[0].Ready, pod.Status.Conditions[0].Status = true, corev1.ConditionTrue
		w.put(pod, edited(web, available))
		r.ends(met, 5+15*2+5)
	})
	scenario(t, "a workload that still counts a restarted pod as available does not pass", func(t *testing.T) {
		w := newWorld()
		pod := edited(w.family(web), notReady)
		w.put(pod)
		r := w.waitFor(t, defaults, web).at(5)
		w.put(edited(eventOn(pod, corev1.EventTypeWarning, "Unhealthy", "Liveness probe failed"), aboutApp))
		r.at(8)
		pod.Status.ContainerStatuses[0].State.Running.StartedAt = metav1.Now()
		w.put(pod)
		r.at(9)
		w.put(edited(web, available))
		r.at(20).shows("web", status.InProgress, "a liveness probe has failed")
	})

	// rolledOut gives a world in which the rollout ended that long ago.
	rolledOut := func(age time.Duration) (*world, *corev1.Pod) {
		then := metav1.NewTime(time.Now().Add(-age))
		w := newWorld()
		pod := edited(w.family(edited(web, available, func(d *appsv1.Deployment) {
			d.Status.Conditions = []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, LastTransitionTime: then}, {Type: appsv1.DeploymentProgressing, LastUpdateTime: then},
			}
		})), running)
		w.put(pod)
		return w, pod
	}
	failing := func(age time.Duration) (*world, *corev1.Event) {
		w, pod := rolledOut(age)
		failure := edited(eventOn(pod, corev1.EventTypeWarning, "Unhealthy", "Liveness probe failed"), aboutApp)
		w.put(failure)
		return w, failure
	}
	scenario(t, "a wait that starts just after the rollout sees the failure", func(t *testing.T) {
		w, _ := failing(time.Second)
		w.waitFor(t, defaults, web).ends(met, 7)
	})
	scenario(t, "but passes at once if there is none", func(t *testing.T) {
		w, _ := rolledOut(time.Second)
		w.waitFor(t, defaults, web).ends(met, 0)
	})
	scenario(t, "a single look, or one at an old rollout, reads no Events", func(t *testing.T) {
		for age, options := range map[time.Duration]resolver.Options{time.Second: {Once: true}, 2 * time.Minute: {}} {
			w, _ := failing(age)
			w.waitFor(t, options, web).ends(met, 0)
			expect(t, "the requests for Events", w.asked("Event"), 0)
		}
	})
	scenario(t, "with no right to pods or Events it passes", func(t *testing.T) {
		for _, kind := range []string{"Pod", "Event"} {
			w, _ := failing(time.Second)
			summary := w.fail(errRefused, kind).waitFor(t, resolver.Options{Strict: true}, web).ends(met, 1.5)
			expect(t, "the warning", summary.Resources[0].Warning, "")
		}
	})
	scenario(t, "an outage of Events holds it for the grace period, and then gives a warning", func(t *testing.T) {
		w, _ := rolledOut(time.Second)
		summary := w.fail(errDown, "Event").waitFor(t, defaults, web).ends(met, 30)
		expectText(t, summary.Resources[0].Warning, "a failing liveness probe would go unnoticed")
	})
	scenario(t, "after a failure, an outage is no sign that the probe has recovered", func(t *testing.T) {
		w, _ := failing(time.Second)
		r := w.waitFor(t, defaults, web).at(1)
		w.fail(errDown, "Event").cut(nil)
		r.at(30).shows("web", status.InProgress, "liveness probe")
	})
	scenario(t, "nor is a silent watch", func(t *testing.T) {
		w, failure := failing(time.Second)
		r := w.waitFor(t, defaults, web).at(1)
		w.holdKind("Event")
		r.at(6)
		w.put(edited(failure, func(e *corev1.Event) { e.Count, e.LastTimestamp = 2, metav1.Now() }))
		r.ends(met, 13)
	})
}
