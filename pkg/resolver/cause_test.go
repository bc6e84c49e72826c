package resolver_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/pkg/resolver"
)

func TestTheCauseIsTheLiveOne(t *testing.T) {
	cause := func(r *trial) string { return r.summary().Resources[0].Diagnosis.Cause }
	scenario(t, "not a Job's problem that has healed", func(t *testing.T) {
		j := job("migrate")
		pod := podOf(j, "migrate-1", j.Spec.Template)
		w := newWorld(j, edited(pod, func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: "False", Reason: "Unschedulable", Message: "0/3 nodes are available: 3 Insufficient cpu."}}
		}))
		r := w.waitFor(t, defaults, j).at(20)
		w.put(edited(pod, running))
		r.at(200)
		w.put(edited(j, ended(batchv1.JobFailureTarget), func(j *batchv1.Job) { j.Status.Conditions[0].Reason = "DeadlineExceeded" }))
		expect(t, "the cause", cause(r), "failed: DeadlineExceeded")
	})
	scenario(t, "not old evictions", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := w.family(web)
		for _, name := range []string{"e1", "e2"} {
			w.put(edited(pod, renamed(name), func(p *corev1.Pod) {
				p.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: "The node was low on resource: memory."}
			}))
		}
		time.Sleep(72 * time.Hour)
		live := edited(pod, renamed("live"), notReady)
		w.put(live, edited(eventOn(live, "Warning", "Unhealthy", "Readiness probe failed: 503"), aboutApp))
		expectText(t, cause(w.waitFor(t, defaults, web)), "Readiness probe failed")
	})
	scenario(t, "a slow pull, not the mount that failed before it", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := edited(w.family(web), stuck("ContainerCreating", ""))
		w.put(pod, eventOn(pod, "Warning", "FailedMount", `MountVolume.SetUp failed for volume "config" : failed to sync configmap cache`))
		r := w.waitFor(t, defaults, web).at(3)
		w.put(edited(eventOn(pod, "Normal", "Pulling", `Pulling image "shop/web:v2"`), aboutApp))
		expectText(t, cause(r), "is still being pulled")
	})
	set := func() *appsv1.StatefulSet {
		return &appsv1.StatefulSet{
			ObjectMeta: named("db"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(2)), Selector: selecting("db"), Template: template("db")},
			Status: appsv1.StatefulSetStatus{ObservedGeneration: 1, Replicas: 2, AvailableReplicas: 1, CurrentRevision: "db-1", UpdateRevision: "db-3"},
		}
	}
	rev := func(r string) func(*corev1.Pod) {
		return func(p *corev1.Pod) { p.Labels[appsv1.StatefulSetRevisionLabel] = r }
	}
	scenario(t, "a stuck canary above the partition", func(t *testing.T) {
		db := set()
		db.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
		w := newWorld(db, edited(podOf(db, "db-0", db.Spec.Template), rev("db-1"), running), edited(podOf(db, "db-1", db.Spec.Template), rev("db-2"), secretMissing))
		expectText(t, cause(w.waitFor(t, defaults, db)), "must be deleted")
	})
	scenario(t, "not a refusal that ended within the second", func(t *testing.T) {
		db := set()
		w := newWorld(db, edited(podOf(db, "db-0", db.Spec.Template), rev("db-1"), running))
		r := w.waitFor(t, defaults, db).at(5)
		w.put(eventOn(db, "Warning", "FailedCreate", quotaMessage))
		r.at(5.3)
		w.put(edited(podOf(db, "db-1", db.Spec.Template), rev("db-3"), notReady))
		expectText(t, cause(r), "not ready")
	})
}

func TestAReplicationControllerThatMayNotCreatePodsFails(t *testing.T) {
	scenario(t, "on its condition, with no right to Events", func(t *testing.T) {
		web := &corev1.ReplicationController{
			ObjectMeta: named("web"),
			Spec:       corev1.ReplicationControllerSpec{Selector: selecting("web").MatchLabels, Template: new(template("web"))},
			Status: corev1.ReplicationControllerStatus{ObservedGeneration: 1, Conditions: []corev1.ReplicationControllerCondition{
				{Type: corev1.ReplicationControllerReplicaFailure, Status: "True", Reason: "FailedCreate", Message: quotaMessage},
			}},
		}
		summary := newWorld(web).fail(errRefused, "Event").waitFor(t, defaults, web).ends(resolver.OutcomeFailed, 30)
		expectText(t, summary.Resources[0].Diagnosis.Cause, "pods cannot be created: exceeded quota")
	})
}
