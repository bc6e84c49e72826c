package resolver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

var defaults resolver.Options

func TestGraceClock(t *testing.T) {
	scenario(t, "a crash must recur after the clock starts", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := w.family(web)
		w.put(edited(pod, crashed(5)))
		r := w.waitFor(t, defaults, web)
		r.at(100).shows("web", status.InProgress, "crash-looping")
		w.put(edited(pod, crashed(6)))
		r.ends(resolver.OutcomeFailed, 100)
	})
	scenario(t, "it never fails while a new run is alive", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := w.family(web)
		w.put(edited(pod, crashed(1)))
		r := w.waitFor(t, defaults, web).at(29)
		w.put(edited(pod, crashed(2), func(p *corev1.Pod) {
			p.Status.ContainerStatuses[0].State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
		}))
		r.at(60)
		w.put(edited(pod, crashed(2)))
		r.ends(resolver.OutcomeFailed, 60)
	})
	scenario(t, "at the deadline a lasting problem is a failure, held or not", func(t *testing.T) {
		w, web, db := newWorld(), deployment("web"), deployment("db")
		w.put(edited(w.family(web), crashed(5)), w.family(db))
		w.waitFor(t, defaults, web, db).ends(resolver.OutcomeFailed, timeout.Seconds())
	})
	scenario(t, "it starts when the last possible cure is ready", func(t *testing.T) {
		w, web, db := newWorld(), deployment("web"), deployment("db")
		w.put(edited(w.family(web), secretMissing), w.family(db))
		r := w.waitFor(t, defaults, web, db).at(100)
		w.put(ready("db"))
		r.ends(resolver.OutcomeFailed, 130)
	})
	scenario(t, "two broken workloads do not hold each other", func(t *testing.T) {
		w, web, db := newWorld(), deployment("web"), deployment("db")
		w.put(edited(w.family(web), secretMissing), edited(w.family(db), secretMissing))
		w.waitFor(t, defaults, web, db).ends(resolver.OutcomeFailed, 30)
	})
	scenario(t, "a load balancer and a missing object do not hold it", func(t *testing.T) {
		service := &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer}}
		w, web := newWorld(service), deployment("web")
		w.put(edited(w.family(web), secretMissing))
		w.waitFor(t, defaults, web, service, deployment("absent")).ends(resolver.OutcomeFailed, 30)
	})
	scenario(t, "nothing holds it for an image that is not found", func(t *testing.T) {
		w, web, db := newWorld(), deployment("web"), deployment("db")
		pod, notFound := w.family(web), stuck("ErrImagePull", "reading manifest v2 in quay.io/shop/web: manifest unknown")
		w.put(edited(pod, stuck("ImagePullBackOff", "")), w.family(db))
		r := w.waitFor(t, defaults, web, db).at(10)
		w.put(edited(pod, notFound))
		r.at(11)
		w.put(edited(pod, stuck("ImagePullBackOff", "")))
		r.at(30)
		w.put(edited(pod, notFound))
		r.ends(resolver.OutcomeFailed, 40)
	})
	scenario(t, "one bad pod among healthy ones is no failure", func(t *testing.T) {
		w, web := newWorld(), edited(deployment("web"), func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(2)) })
		pod := w.family(web)
		w.put(edited(pod, secretMissing), edited(pod, running, anotherUID, func(p *corev1.Pod) { p.Name += "b" }))
		summary := w.waitFor(t, defaults, web).ends(resolver.OutcomeTimeout, timeout.Seconds())
		expectText(t, summary.Resources[0].Diagnosis.Cause, "in 1 of 2 new pods")
	})
	scenario(t, "a Job's crashes are left to its backoffLimit", func(t *testing.T) {
		migrate := job("migrate")
		pod := podOf(migrate, "migrate-1", migrate.Spec.Template)
		w := newWorld(migrate, edited(pod, crashed(1)))
		r := w.waitFor(t, defaults, migrate).at(40)
		w.put(edited(pod, crashed(2)))
		r.ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "a failure does not rest on a watch that has gone silent", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := w.family(web)
		w.put(edited(pod, secretMissing))
		r := w.waitFor(t, defaults, web).at(29.5)
		w.hold(true)
		w.put(edited(pod, running), ready("web"))
		r.ends(resolver.OutcomeMet, 30)
	})
	scenario(t, "no grace fails at once", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		w.put(edited(w.family(web), secretMissing))
		w.waitFor(t, resolver.Options{Grace: resolver.Off}, web).ends(resolver.OutcomeFailed, 0)
	})
	scenario(t, "going on after a failure lets it heal", func(t *testing.T) {
		service := &corev1.Service{ObjectMeta: named("front"), Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer}}
		w, web := newWorld(service), deployment("web")
		pod := w.family(web)
		w.put(edited(pod, secretMissing))
		r := w.waitFor(t, resolver.Options{KeepGoing: true}, web, service)
		r.at(31).shows("web", status.Failed, "keys")
		w.put(edited(pod, running), ready("web"))
		r.at(40).shows("web", status.Current, "")
		w.put(edited(service, func(s *corev1.Service) { s.Spec.ExternalIPs = []string{"192.0.2.1"} }))
		r.ends(resolver.OutcomeMet, 40)
	})
}

func TestWhichPodsAreEvidence(t *testing.T) {
	web := deployment("web")
	for name, spoil := range map[string]func(*corev1.Pod){
		"a terminating pod":   deleting[*corev1.Pod],
		"another owner's":     func(p *corev1.Pod) { p.OwnerReferences[0].UID = "other" },
		"a pod of no owner":   func(p *corev1.Pod) { p.OwnerReferences = nil },
		"another namespace's": func(p *corev1.Pod) { p.Namespace = "other" },
	} {
		scenario(t, name+" is not", func(t *testing.T) {
			w := newWorld()
			w.put(edited(w.family(web), secretMissing, spoil))
			summary := w.waitFor(t, defaults, web).ends(resolver.OutcomeTimeout, timeout.Seconds())
			expect(t, "the pod", summary.Resources[0].Diagnosis.Pod, "")
		})
	}
	scenario(t, "an old pod that blocks an ordered StatefulSet is", func(t *testing.T) {
		db := &appsv1.StatefulSet{
			ObjectMeta: named("db"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(1)), Selector: selecting("db"), Template: template("db")},
			Status: appsv1.StatefulSetStatus{ObservedGeneration: 1, Replicas: 1, CurrentRevision: "db-1", UpdateRevision: "db-2"},
		}
		w := newWorld(db, edited(podOf(db, "db-0", db.Spec.Template), secretMissing))
		summary := w.waitFor(t, defaults, db).ends(resolver.OutcomeFailed, 30)
		expectText(t, summary.Resources[0].Message, "pod/db-0, which blocks the rollout and must be deleted")
	})
	scenario(t, "a bare pod is its own", func(t *testing.T) {
		pod := edited(barePod("one"), secretMissing)
		w := newWorld(pod)
		w.waitFor(t, defaults, pod).ends(resolver.OutcomeFailed, 30)
	})
}

func TestHold(t *testing.T) {
	web := edited(deployment("web"), unprobed)
	readyFor := func(age time.Duration) *appsv1.Deployment {
		then := metav1.NewTime(time.Now().Add(-age))
		return edited(web, available, func(d *appsv1.Deployment) {
			d.Status.Conditions = []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, LastTransitionTime: then}, {Type: appsv1.DeploymentProgressing, LastUpdateTime: then},
			}
		})
	}
	rollOut := func(t *testing.T, w *world, options resolver.Options) (*trial, *corev1.Pod) {
		pod := w.family(web)
		w.put(pod)
		r := w.waitFor(t, options, web).at(10)
		w.put(edited(pod, running), readyFor(0))
		return r, pod
	}
	scenario(t, "a container with no probe must stay up for 5 s", func(t *testing.T) {
		r, _ := rollOut(t, newWorld(), defaults)
		r.ends(resolver.OutcomeMet, 15)
	})
	scenario(t, "with no right to pods the workload tells", func(t *testing.T) {
		r, _ := rollOut(t, newWorld().fail(errRefused, "Pod"), defaults)
		expect(t, "the number of notices", len(r.ends(resolver.OutcomeMet, 15).Notices), 1)
	})
	withLiveness := func(t *testing.T) (*world, *trial, *corev1.Pod) {
		w, web := newWorld(), edited(readyFor(0), func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{PeriodSeconds: 10}
		})
		pod := edited(w.family(web), running)
		w.put(pod)
		r := w.waitFor(t, defaults, web).at(2)
		w.put(edited(eventOn(pod, "Warning", "Unhealthy", "Liveness probe failed: 500"), aboutApp))
		return w, r, pod
	}
	scenario(t, "a failing liveness probe prolongs it until the next probe", func(t *testing.T) {
		_, r, _ := withLiveness(t)
		r.at(10).shows("web", status.InProgress, "container app is unhealthy in 1 of 1 new pod: Liveness probe failed")
		r.ends(resolver.OutcomeMet, 17)
	})
	scenario(t, "and while the container is being killed", func(t *testing.T) {
		w, r, pod := withLiveness(t)
		r.at(12)
		w.put(edited(eventOn(pod, "Normal", "Killing", "Container app failed liveness probe, will be restarted"), aboutApp))
		r.at(42)
		w.put(edited(pod, crashed(0)))
		r.shows("web", status.InProgress, "crashed")
	})
	scenario(t, "it can be turned off", func(t *testing.T) {
		r, _ := rollOut(t, newWorld(), resolver.Options{StableFor: resolver.Off})
		r.ends(resolver.OutcomeMet, 10)
	})
	scenario(t, "a workload that has long been ready passes with no look at its pods", func(t *testing.T) {
		w := newWorld(readyFor(time.Hour))
		w.waitFor(t, defaults, web).ends(resolver.OutcomeMet, 0)
		expect(t, "the number of requests", w.asked(""), 1)
	})
	scenario(t, "one that has just become ready is held for the rest", func(t *testing.T) {
		w := newWorld()
		w.put(edited(w.family(readyFor(0)), running))
		time.Sleep(3 * time.Second)
		w.waitFor(t, defaults, web).ends(resolver.OutcomeMet, 2)
	})
	scenario(t, "a single look does not pass one that has just become ready", func(t *testing.T) {
		w := newWorld()
		w.put(edited(w.family(readyFor(0)), running))
		w.waitFor(t, resolver.Options{Once: true}, web).ends(resolver.OutcomeTimeout, 0)
	})
	scenario(t, "StableFor starts again at a restart that the status does not show", func(t *testing.T) {
		w := newWorld()
		r, pod := rollOut(t, w, resolver.Options{StableFor: 20 * time.Second})
		r.at(25)
		w.put(edited(pod, runningAfter(1)))
		r.ends(resolver.OutcomeMet, 45)
	})
	scenario(t, "StableFor starts again at a lapse too short to be reported", func(t *testing.T) {
		w := newWorld(ready("web"))
		r := w.waitFor(t, resolver.Options{StableFor: 20 * time.Second}, web).at(10)
		w.put(deployment("web"), ready("web"))
		r.ends(resolver.OutcomeMet, 30)
	})
}

func TestDrain(t *testing.T) {
	start := func(t *testing.T, w *world, options resolver.Options) (*trial, *corev1.Pod) {
		pod := edited(w.family(ready("web")), running)
		old := edited(pod, anotherUID, deleting, func(p *corev1.Pod) { p.Name = "web-old" })
		w.put(pod, old)
		options.Drain = true
		return w.waitFor(t, options, ready("web")), old
	}
	scenario(t, "old pods must go", func(t *testing.T) {
		w := newWorld()
		r, old := start(t, w, defaults)
		r.at(20).shows("web", status.InProgress, "1 old pod left on node-1")
		w.remove(old)
		r.ends(resolver.OutcomeMet, 20)
	})
	scenario(t, "with no right to pods that is assumed", func(t *testing.T) {
		r, _ := start(t, newWorld().fail(errRefused, "Pod"), defaults)
		expect(t, "the basis", r.ends(resolver.OutcomeMet, 1.5).Resources[0].Basis, status.BasisAssumed)
	})
	scenario(t, "but not when strict", func(t *testing.T) {
		r, _ := start(t, newWorld().fail(errRefused, "Pod"), resolver.Options{Strict: true})
		r.ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "pods that cannot be read until the deadline leave no verdict", func(t *testing.T) {
		r, _ := start(t, newWorld().fail(errDown, "Pod"), defaults)
		r.ends(resolver.OutcomeError, timeout.Seconds())
	})
	scenario(t, "also those whose ReplicaSet is already deleted", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod, old := w.family(web), oldSetOf(web)
		w.put(pod, old, oldPodOf(old, "web-old-1"))
		r := w.waitFor(t, resolver.Options{Drain: true}, web).at(10)
		w.put(edited(pod, running), edited(oldPodOf(old, "web-old-1"), deleting), ready("web"))
		r.at(11)
		w.remove(old) // revisionHistoryLimit: 0
		r.at(30).shows("web", status.InProgress, "1 old pod left")
	})
	scenario(t, "a template that is only spelt differently is not old", func(t *testing.T) {
		memory := func(q string) func(*appsv1.Deployment) {
			return func(d *appsv1.Deployment) {
				d.Spec.Template.Spec.Containers[0].Resources.Limits = corev1.ResourceList{"memory": resource.MustParse(q)}
			}
		}
		w := newWorld()
		web := edited(ready("web"), memory("1Gi"))
		set := replicaSetOf(web)
		set.Annotations = map[string]string{"deployment.kubernetes.io/revision": "4"}
		web.Annotations = set.Annotations
		w.put(edited(w.family(web), running), set, edited(web, memory("1073741824")))
		w.waitFor(t, resolver.Options{Drain: true}, ready("web")).ends(resolver.OutcomeMet, 0)
	})
}

func TestProgressDeadline(t *testing.T) {
	late := edited(deployment("web"), func(d *appsv1.Deployment) {
		d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, Reason: "ProgressDeadlineExceeded"}}
	})
	scenario(t, "one seen to pass fails at once", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, late).at(5)
		w.put(late)
		r.ends(resolver.OutcomeFailed, 5)
	})
	scenario(t, "one that was there already gets the grace", func(t *testing.T) {
		newWorld(late).waitFor(t, defaults, late).ends(resolver.OutcomeFailed, 30)
	})
	scenario(t, "but not in a single look", func(t *testing.T) {
		newWorld(late).waitFor(t, resolver.Options{Once: true}, late).ends(resolver.OutcomeFailed, 0)
	})
	scenario(t, "a rollback starts that grace again", func(t *testing.T) {
		w := newWorld(late)
		r := w.waitFor(t, defaults, late).at(28)
		w.put(edited(late, func(d *appsv1.Deployment) { d.Generation, d.Status.ObservedGeneration = 2, 2 }))
		r.ends(resolver.OutcomeFailed, 58)
	})
}

func TestDaemonSetOnALostNode(t *testing.T) {
	start := func(t *testing.T, lost corev1.ConditionStatus, available int32, options resolver.Options) *trial {
		agent := &appsv1.DaemonSet{
			ObjectMeta: named("agent"), Spec: appsv1.DaemonSetSpec{Selector: selecting("agent"), Template: template("agent")},
			Status: appsv1.DaemonSetStatus{ObservedGeneration: 1, DesiredNumberScheduled: 2, CurrentNumberScheduled: 2, UpdatedNumberScheduled: 2, NumberAvailable: available},
		}
		agent.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "1"}
		w := newWorld(agent)
		for name, nodeReady := range map[string]corev1.ConditionStatus{"node-1": corev1.ConditionTrue, "node-2": lost} {
			pod := podOf(agent, "agent-"+name, agent.Spec.Template)
			if pod.Spec.NodeName, pod.Labels["pod-template-generation"] = name, "1"; name == "node-1" {
				running(pod)
			}
			w.put(pod, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: nodeReady}}}})
		}
		r := w.waitFor(t, options, agent)
		r.at(1).shows("agent", status.InProgress, "waiting on node-2")
		return r
	}
	scenario(t, "it is assumed ready after the grace", func(t *testing.T) {
		result := start(t, corev1.ConditionUnknown, 1, defaults).ends(resolver.OutcomeMet, 32).Resources[0]
		expect(t, "the basis", result.Basis, status.BasisAssumed)
		expectText(t, result.Warning, "node-2")
	})
	scenario(t, "not when strict", func(t *testing.T) {
		result := start(t, corev1.ConditionUnknown, 1, resolver.Options{Strict: true}).ends(resolver.OutcomeTimeout, timeout.Seconds()).Resources[0]
		expectText(t, strings.Join(result.Diagnosis.Details, "\n"), "not Ready: node-2")
	})
	scenario(t, "not when the node is Ready", func(t *testing.T) {
		start(t, corev1.ConditionTrue, 1, defaults).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "not while the other pods are short of minReadySeconds", func(t *testing.T) {
		start(t, corev1.ConditionUnknown, 0, defaults).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
}

func TestCostOfPods(t *testing.T) {
	many := func(w *world, count, namespaces int) (all []client.Object) {
		for i := range count {
			d := edited(deployment(fmt.Sprint("web", i)), func(d *appsv1.Deployment) { d.Namespace = fmt.Sprint("shop", i%namespaces) })
			w.put(edited(w.family(d), crashed(3)))
			all = append(all, d)
		}
		return all
	}
	scenario(t, "workloads share one watch of each kind, and few logs are read", func(t *testing.T) {
		w := newWorld()
		w.waitUpTo(t, 10*time.Second, defaults, targetsOf(many(w, 60, 1))...).ends(resolver.OutcomeTimeout, 10)
		expect(t, "the watches of pods", w.asked("watch Pod"), 2) // One more after the last read.
		expect(t, "the requests for logs", w.asked("get log"), 10)
	})
	scenario(t, "many namespaces share one too", func(t *testing.T) {
		w := newWorld()
		w.waitFor(t, defaults, many(w, 40, 20)...).at(5).shows("web39", status.InProgress, "crash-looping")
		expect(t, "the requests for pods", w.asked(" Pod in"), 1)
	})
	scenario(t, "unless that is refused", func(t *testing.T) {
		w := newWorld().fail(errRefused, "Pod in ", "Deployment in ")
		r := w.waitFor(t, defaults, many(w, 40, 20)...)
		r.at(5).shows("web39", status.InProgress, "crash-looping")
		expect(t, "the requests for pods", w.asked(" Pod in shop"), 20)
		r.cancel()
		expect(t, "the number of notices", len(r.summary().Notices), 0)
	})
	scenario(t, "a workload that comes later is followed too", func(t *testing.T) {
		w := newWorld()
		r := w.waitFor(t, defaults, deployment("a"), deployment("b"), deployment("c"), deployment("d"), deployment("e"))
		for i, name := range []string{"a", "b", "c", "d", "e"} {
			w.put(edited(w.family(deployment(name)), crashed(3)))
			r.at(float64(i+1)).shows(name, status.InProgress, "crash-looping")
		}
		expect(t, "the requests for pods", w.asked(" Pod in"), 4)
	})
	scenario(t, "pods are not read again once no workload is pending", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := w.family(web)
		w.put(pod)
		r := w.waitFor(t, defaults, web, configMap("absent")).at(1)
		w.put(edited(pod, running), ready("web"))
		r.at(290)
		if n := w.asked(" Pod in") + w.asked(" ReplicaSet in"); n > 4 {
			t.Errorf("%d reads of pods and ReplicaSets with no workload pending", n)
		}
	})
}
