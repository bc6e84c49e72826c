package resolver_test

import (
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func TestEveryKind(t *testing.T) {
	scenario(t, "a missing object is waited for, and its place named", func(t *testing.T) {
		w := newWorld()
		r := w.waitFor(t, resolver.Options{ContextName: "prod"}, ready("web"))
		r.at(9).shows("web", status.NotFound, `namespace "shop" (context "prod")`)
		w.put(ready("web"))
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "one being deleted may be replaced", func(t *testing.T) {
		w := newWorld(edited(ready("web"), deleting))
		r := w.waitFor(t, defaults, ready("web"))
		r.at(9).shows("web", status.Terminating, "")
		w.put(edited(ready("web"), anotherUID))
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "all must be ready together", func(t *testing.T) {
		w := newWorld(ready("a"), deployment("b"))
		r := w.waitFor(t, defaults, ready("a"), ready("b")).at(5)
		w.put(deployment("a"))
		r.at(6)
		w.put(ready("b"))
		r.at(9)
		w.put(ready("a"))
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "a kind may come later, and turn out to have no namespace", func(t *testing.T) {
		w := newWorld()
		r := w.waitFor(t, defaults, widget("one", ""))
		r.at(9).shows("one", status.NotFound, "Widget.example.com is not served")
		w.serve(widgetKind, meta.RESTScopeRoot).put(edited(widget("one", "True"), inNoNamespace))
		expect(t, "the namespace", r.ends(resolver.OutcomeMet, 9).Resources[0].ResourceIdentifier.Namespace, "")
	})
	scenario(t, "a kind with no pods is explained by its events of this rollout", func(t *testing.T) {
		service := &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer}}
		w := newWorld(eventOn(service, "Warning", "Old", "long ago"))
		time.Sleep(time.Minute)
		service.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.Now())}}
		w.put(service)
		r := w.waitFor(t, defaults, service).at(5)
		w.put(eventOn(service, "Warning", "SyncLoadBalancerFailed", "no subnet"))
		r.shows("web", status.InProgress, "no subnet")
		expect(t, "the number of other events", len(r.summary().Resources[0].Diagnosis.Events), 0)
	})
	scenario(t, "a timeout of its own ends the wait", func(t *testing.T) {
		wanted := targetOf(deployment("web"))
		wanted.Timeout = 20 * time.Second
		newWorld(deployment("web")).wait(t, defaults, wanted, targetOf(configMap("absent"))).ends(resolver.OutcomeTimeout, 20)
	})
	scenario(t, "a skipped object counts for nothing, nor does an absent hook", func(t *testing.T) {
		skipped, hook := targetOf(deployment("web")), targetOf(job("hook"))
		skipped.Skip, hook.SkipIfAbsent = "not ours", "a hook"
		summary := newWorld(deployment("web")).wait(t, defaults, skipped, targetOf(deployment("web")), hook).ends(resolver.OutcomeMet, 0)
		expect(t, "the number of resources", len(summary.Resources), 0)
		expect(t, "the reasons", summary.Skipped[0].Reason+", "+summary.Skipped[1].Reason, "not ours, a hook")
	})
	scenario(t, "a version that is not served gives way, with a notice", func(t *testing.T) {
		wanted := targetOf(ready("web"))
		wanted.Version = "v1alpha9"
		expectText(t, newWorld(ready("web")).wait(t, defaults, wanted).ends(resolver.OutcomeMet, 0).Notices[0], "reading apps/v1 instead")
	})
}

func TestRevision(t *testing.T) {
	ours := withManifest(ready("web"), target.Manifest{Images: []target.Image{{Container: "app", Reference: image}}})
	withImage := func(reference string) func(*appsv1.Deployment) {
		return func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = reference }
	}
	scenario(t, "the old revision neither passes nor fails", func(t *testing.T) {
		w := newWorld()
		w.put(edited(w.family(edited(ready("web"), withImage("shop/web:v1"))), secretMissing))
		r := w.wait(t, defaults, ours)
		r.at(100).shows("web", status.InProgress, "shop/web:v1")
		w.put(ready("web"))
		r.ends(resolver.OutcomeMet, 100)
	})
	scenario(t, "a later one supersedes it", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.wait(t, defaults, ours).at(5)
		w.put(edited(ready("web"), withImage("shop/web:v3")))
		expect(t, "the reason", r.ends(resolver.OutcomeFailed, 5).Resources[0].Reason, "Superseded")
	})
	scenario(t, "a mirror is an assumption", func(t *testing.T) {
		w := newWorld(edited(ready("web"), withImage("mirror.example.com/"+image)))
		expect(t, "the basis", w.wait(t, defaults, ours).ends(resolver.OutcomeMet, 0).Resources[0].Basis, status.BasisAssumed)
	})
	scenario(t, "a finished Job of another revision is not ours", func(t *testing.T) {
		old := edited(job("migrate"), ended(batchv1.JobComplete))
		w := newWorld(old, eventOn(old, "Normal", "Completed", ""))
		r := w.wait(t, defaults, withManifest(old, target.Manifest{Images: []target.Image{{Container: "app", Reference: "shop/web:v3"}}})).at(5)
		w.remove(old)
		r.ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
}

func TestJobsThatVanish(t *testing.T) {
	migrate, withTTL := job("migrate"), withManifest(job("migrate"), target.Manifest{HasTTL: true})
	scenario(t, "a finished one stays as it ended", func(t *testing.T) {
		w := newWorld(migrate)
		r := w.waitFor(t, defaults, migrate, configMap("later")).at(5)
		w.remove(edited(migrate, ended(batchv1.JobComplete)))
		r.at(9)
		w.put(configMap("later"))
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "one deleted unfinished has failed", func(t *testing.T) {
		w := newWorld(migrate)
		r := w.waitFor(t, defaults, migrate).at(5)
		w.remove(migrate)
		r.ends(resolver.OutcomeFailed, 5)
	})
	scenario(t, "one on its way out at the start makes room for another", func(t *testing.T) {
		w := newWorld(edited(migrate, deleting))
		r := w.waitFor(t, defaults, migrate).at(5)
		w.remove(edited(migrate, deleting))
		r.at(9)
		w.put(edited(migrate, anotherUID, ended(batchv1.JobComplete)))
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "the events of the newest of that name tell", func(t *testing.T) {
		w := newWorld(eventOn(migrate, "Normal", "Completed", ""))
		time.Sleep(time.Minute)
		w.put(eventOn(edited(migrate, anotherUID), "Warning", "DeadlineExceeded", "too slow"))
		w.wait(t, defaults, withTTL).ends(resolver.OutcomeFailed, 0)
	})
	scenario(t, "with no TTL an event is of an earlier deploy", func(t *testing.T) {
		w := newWorld(eventOn(migrate, "Normal", "Completed", ""))
		w.wait(t, defaults, withManifest(migrate, target.Manifest{})).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "with no event it is assumed, once all else is ready", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.wait(t, defaults, withTTL, targetOf(ready("web")))
		r.at(50).shows("migrate", status.NotFound, "")
		w.put(ready("web"))
		expect(t, "the basis", r.ends(resolver.OutcomeMet, 50).Resources[0].Basis, status.BasisAssumed)
	})
	scenario(t, "but not when strict", func(t *testing.T) {
		newWorld().wait(t, resolver.Options{Strict: true}, withTTL).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "one that runs out of time shows what it was doing", func(t *testing.T) {
		pod := edited(podOf(migrate, "migrate-1", migrate.Spec.Template), running)
		w := newWorld(migrate, pod)
		w.logs["migrate-1/app"] = "waiting for the lock\n"
		r := w.waitFor(t, defaults, migrate).at(20)
		w.put(edited(pod, deleting), edited(migrate, ended(batchv1.JobFailureTarget)))
		d := r.ends(resolver.OutcomeFailed, 20).Resources[0].Diagnosis
		expect(t, "the cause and the log", d.Cause+": "+strings.Join(d.Logs, "|"), "failed: waiting for the lock")
	})
	scenario(t, "the log of its crash is kept though the pod is deleted", func(t *testing.T) {
		pod := edited(podOf(migrate, "migrate-1", migrate.Spec.Template), crashed(1))
		w := newWorld(migrate, pod)
		w.logs["migrate-1/app"] = "no such column\n"
		r := w.waitFor(t, defaults, migrate).at(5)
		w.remove(pod)
		r.at(6)
		w.put(edited(migrate, ended(batchv1.JobFailed)))
		if logs := r.ends(resolver.OutcomeFailed, 6).Resources[0].Diagnosis.Logs; len(logs) != 1 {
			t.Errorf("the log is %q", logs)
		}
	})
	scenario(t, "nothing is assumed of one that was seen to be another revision", func(t *testing.T) {
		old := edited(job("migrate"), ended(batchv1.JobComplete))
		w := newWorld(old)
		r := w.wait(t, defaults, withManifest(old, target.Manifest{HasTTL: true, Images: []target.Image{{Container: "app", Reference: "shop/web:v3"}}})).at(10)
		w.remove(old)
		r.ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "nor while the events cannot be had", func(t *testing.T) {
		j := job("migrate")
		w := newWorld(eventOn(j, "Warning", "BackoffLimitExceeded", "Job has reached the specified backoff limit")).fail(errDown, "Event")
		w.wait(t, defaults, withTTL).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "an old event may be of an earlier deploy, so it is only assumed", func(t *testing.T) {
		w := newWorld(eventOn(migrate, "Normal", "Completed", ""))
		time.Sleep(10 * time.Minute)
		expect(t, "the basis", w.wait(t, defaults, withTTL).ends(resolver.OutcomeMet, 30).Resources[0].Basis, status.BasisAssumed)
		w.wait(t, resolver.Options{Strict: true}, withTTL).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "and an old failure leaves time for the fix to appear", func(t *testing.T) {
		w := newWorld(eventOn(migrate, "Warning", "BackoffLimitExceeded", ""))
		time.Sleep(10 * time.Minute)
		w.wait(t, defaults, withTTL).ends(resolver.OutcomeFailed, 30)
	})
	scenario(t, "no event proves a label that must match", func(t *testing.T) {
		stamped := withManifest(migrate, target.Manifest{HasTTL: true, Labels: map[string]string{"commit": "new"}})
		w := newWorld(eventOn(migrate, "Normal", "Completed", ""))
		time.Sleep(time.Minute)
		w.wait(t, resolver.Options{Strict: true}, stamped).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
}

func TestAssumptions(t *testing.T) {
	withWidget := func() *world {
		w := newWorld().serve(widgetKind, meta.RESTScopeNamespace)
		w.put(widget("one", ""))
		return w
	}
	scenario(t, "no status passes when it is older than the grace", func(t *testing.T) {
		w := withWidget()
		time.Sleep(10 * time.Second)
		result := w.waitFor(t, defaults, widget("one", "")).ends(resolver.OutcomeMet, 20).Resources[0]
		expect(t, "the basis", result.Basis, status.BasisAssumed)
		expectText(t, result.Warning, "--rules")
	})
	scenario(t, "an operator that has just come up gets the grace", func(t *testing.T) {
		w := withWidget()
		w.put(deployment("operator"))
		r := w.waitFor(t, defaults, widget("one", ""), ready("operator")).at(100)
		w.put(ready("operator"))
		r.ends(resolver.OutcomeMet, 130)
	})
	scenario(t, "it does not hold the clock of its broken operator for ever", func(t *testing.T) {
		w := withWidget()
		w.put(edited(w.family(deployment("operator")), secretMissing))
		w.waitFor(t, defaults, widget("one", ""), ready("operator")).ends(resolver.OutcomeFailed, 60)
	})
	scenario(t, "none is made when strict", func(t *testing.T) {
		withWidget().waitFor(t, resolver.Options{Strict: true}, widget("one", "")).ends(resolver.OutcomeTimeout, timeout.Seconds())
	})
	scenario(t, "a webhook with no caBundle passes after the grace", func(t *testing.T) {
		hooks := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "hooks"}, Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "check", FailurePolicy: new(admissionv1.Fail), ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "shop", Name: "hooks"}},
		}}}
		expect(t, "the basis", newWorld(hooks).waitFor(t, defaults, hooks).ends(resolver.OutcomeMet, 30).Resources[0].Basis, status.BasisAssumed)
	})
	scenario(t, "what only has to exist passes unread", func(t *testing.T) {
		w := newWorld().fail(errRefused, "ConfigMap")
		expect(t, "the basis", w.waitFor(t, defaults, configMap("a")).ends(resolver.OutcomeMet, 1.5).Resources[0].Basis, status.BasisAssumed)
		w.waitFor(t, resolver.Options{Strict: true}, configMap("a")).ends(resolver.OutcomeError, 3)
		w.wait(t, defaults, withGoal(configMap("a"), "create")).ends(resolver.OutcomeError, 3)
		w.wait(t, defaults, withGoal(configMap("a"), "delete")).ends(resolver.OutcomeError, 3)
	})
}

func TestUnboundClaim(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: named("data"), Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: new("disk")}}
	class := func(mode storagev1.VolumeBindingMode) *storagev1.StorageClass {
		return &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, VolumeBindingMode: &mode}
	}
	scenario(t, "its class may say that it waits for a pod", func(t *testing.T) {
		r := newWorld(claim, class(storagev1.VolumeBindingWaitForFirstConsumer)).waitFor(t, defaults, claim)
		r.ends(resolver.OutcomeMet, 0)
		expect(t, "the number of events", len(r.received()), 2)
	})
	scenario(t, "or else its event", func(t *testing.T) {
		w := newWorld(claim, eventOn(claim, "Normal", "WaitForFirstConsumer", "")).fail(errRefused, "StorageClass")
		w.waitFor(t, defaults, claim).ends(resolver.OutcomeMet, 1.5)
	})
	scenario(t, "otherwise a Normal event explains the wait", func(t *testing.T) {
		w := newWorld(claim, class(storagev1.VolumeBindingImmediate), eventOn(claim, "Normal", "ExternalProvisioning", "waiting for the provisioner"))
		w.waitFor(t, defaults, claim).at(100).shows("data", status.InProgress, "waiting for the provisioner")
	})
	scenario(t, "a pending pod leads on to it", func(t *testing.T) {
		w := newWorld(claim)
		w.put(edited(w.family(deployment("web")), func(p *corev1.Pod) {
			p.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
		}))
		r := w.waitFor(t, defaults, ready("web")).at(5)
		w.put(eventOn(claim, "Warning", "ProvisioningFailed", "out of disks"))
		r.shows("web", status.InProgress, "persistentvolumeclaim/data: out of disks")
	})
}

func TestDeletion(t *testing.T) {
	web := ready("web")
	gone := withGoal(web, "delete")
	scenario(t, "the pods must go too", func(t *testing.T) {
		w := newWorld()
		pod := edited(w.family(web), running)
		w.put(pod)
		r := w.wait(t, defaults, gone).at(5)
		w.remove(web, replicaSetOf(web))
		r.at(9).shows("web", status.Terminating, "1 pod left on node-1, 1 still active")
		w.remove(pod)
		r.ends(resolver.OutcomeMet, 9)
	})
	scenario(t, "also those of an object that was never seen", func(t *testing.T) {
		w := newWorld(podOf(replicaSetOf(web), "web-abc-1", web.Spec.Template))
		w.wait(t, defaults, gone).at(9).shows("web", status.Terminating, "1 pod left")
	})
	scenario(t, "a replacement and its pods do not count", func(t *testing.T) {
		w := newWorld(web)
		r := w.wait(t, defaults, gone).at(5)
		w.put(w.family(edited(web, anotherUID)))
		r.ends(resolver.OutcomeMet, 5)
	})
	scenario(t, "an outage is no deletion", func(t *testing.T) {
		newWorld().fail(errDown, "*").wait(t, defaults, gone).ends(resolver.OutcomeError, timeout.Seconds())
	})
	scenario(t, "a kind that is not served is", func(t *testing.T) {
		newWorld().wait(t, defaults, withGoal(widget("one", ""), "delete")).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "also when the object itself was never seen", func(t *testing.T) {
		web := deployment("web")
		old := oldSetOf(web)
		going := edited(oldPodOf(old, "web-old-1"), deleting)
		w := newWorld(going)
		r := w.wait(t, defaults, withGoal(web, "delete")).at(5)
		w.put(edited(w.family(edited(web, anotherUID)), running))
		r.at(10)
		w.remove(going)
		r.ends(resolver.OutcomeMet, 10)
	})
}
