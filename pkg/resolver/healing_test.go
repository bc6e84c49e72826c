package resolver_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func TestRolloutsThatMayStillHeal(t *testing.T) {
	surge := func(minReady int32) (*world, *appsv1.Deployment, *corev1.Pod, *appsv1.ReplicaSet) {
		w, web := newWorld(), edited(deployment("web"), withReplicas(2), func(d *appsv1.Deployment) { d.Spec.MinReadySeconds, d.Status.UpdatedReplicas = minReady, 1 })
		pod, old := w.family(web), oldSetOf(web)
		w.put(edited(replicaSetOf(web), refusedByQuota), old, oldPodOf(old, "web-old-1"))
		return w, web, pod, old
	}
	scenario(t, "a surge under a quota waits out minReadySeconds", func(t *testing.T) {
		w, web, pod, _ := surge(60)
		w.put(edited(pod, running))
		w.waitFor(t, defaults, web).at(59).shows("web", status.InProgress, "")
	})
	scenario(t, "a quota has room, but the controller is backing off", func(t *testing.T) {
		w, web, _, old := surge(0)
		going := edited(oldPodOf(old, "web-old-2"), deleting)
		w.put(going)
		r := w.waitFor(t, defaults, web).at(41)
		w.put(eventOn(replicaSetOf(web), "Warning", "FailedCreate", "Error creating: "+quotaMessage))
		r.at(45)
		w.remove(going) // The next try is at 82 s.
		r.at(82).shows("web", status.InProgress, "")
	})
	scenario(t, "most pods are up again", func(t *testing.T) {
		w, web := newWorld(), edited(deployment("web"), withReplicas(3))
		pod := w.family(web)
		a, b, c := edited(pod, renamed("a")), edited(pod, renamed("b")), edited(pod, renamed("c"))
		w.put(edited(a, crashed(1)), edited(b, crashed(1)), edited(c, crashed(1)))
		r := w.waitFor(t, defaults, web).at(25)
		w.put(edited(a, crashed(2)))
		r.at(27)
		up := func(p *corev1.Pod) {
			last := p.Status.ContainerStatuses[0].LastTerminationState
			runningAfter(2)(p)
			p.Status.ContainerStatuses[0].LastTerminationState = last
		}
		w.put(edited(b, crashed(1), up), edited(c, crashed(1), up))
		r.at(45).shows("web", status.InProgress, "")
	})
	scenario(t, "a new run is created but not yet started", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := edited(w.family(web), crashed(4))
		w.put(pod)
		r := w.waitFor(t, defaults, web).at(60)
		w.put(edited(pod, func(p *corev1.Pod) {
			s := &p.Status.ContainerStatuses[0]
			s.RestartCount, s.State.Waiting = 5, &corev1.ContainerStateWaiting{}
		}))
		r.at(62).shows("web", status.InProgress, "")
	})
	scenario(t, "a slow pull follows failed ones, whether or not events can be read", func(t *testing.T) {
		for _, w := range []*world{newWorld(), newWorld().fail(errRefused, "Event")} {
			web := deployment("web")
			pod, notFound := w.family(web), stuck("ErrImagePull", "reading manifest v2 in quay.io/shop/web: manifest unknown")
			fail := func(n int32) {
				w.put(edited(pod, notFound), edited(eventOn(pod, "Warning", "Failed", `Failed to pull image "x": manifest unknown`), aboutApp, func(e *corev1.Event) { e.Count = n }))
			}
			fail(1)
			r := w.waitFor(t, defaults, web).at(1)
			w.put(edited(pod, stuck("ImagePullBackOff", "")))
			r.at(12)
			fail(2)
			r.at(24)
			w.put(edited(pod, stuck("ImagePullBackOff", "")))
			r.at(29) // The image has been pushed, and a slow pull begins.
			w.put(edited(eventOn(pod, "Normal", "Pulling", `Pulling image "x"`), aboutApp, func(e *corev1.Event) { e.Count = 3 }))
			r.at(90).shows("web", status.InProgress, "")
		}
	})
	scenario(t, "the pods of a workload in its minimum ready time never answer", func(t *testing.T) {
		w, web := newWorld().fail(errHang, "Pod"), edited(deployment("web"), unprobed)
		w.family(web)
		r := w.waitFor(t, defaults, web).at(1)
		w.put(edited(web, available))
		expect(t, "the outcome", r.summary().Outcome, resolver.OutcomeMet)
	})
}
