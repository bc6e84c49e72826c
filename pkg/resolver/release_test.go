package resolver_test

import (
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// asWritten gives the target of a manifest with the object's content.
func asWritten(object client.Object) target.Target {
	content := loose(object)
	content.SetUID("")
	return withManifest(object, *revision.NewManifest(content, target.Checks{}))
}

func withMode(value string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MODE", Value: value}}
	}
}

func withWorkingDir(dir string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].WorkingDir = dir }
}

func numberedSet(d *appsv1.Deployment, number int, age time.Duration) *appsv1.ReplicaSet {
	set := replicaSetOf(d)
	set.Name += strconv.Itoa(number)
	set.Annotations = map[string]string{"deployment.kubernetes.io/revision": strconv.Itoa(number)}
	set.CreationTimestamp = metav1.NewTime(time.Now().Add(-age))
	return set
}

func writtenBy[T client.Object](manager, subresource string, ago time.Duration) func(T) {
	return func(object T) {
		entry := metav1.ManagedFieldsEntry{Manager: manager, Subresource: subresource,
			Time: new(metav1.NewTime(time.Now().Add(-ago)))}
		object.SetManagedFields(append(object.GetManagedFields(), entry))
	}
}

func TestConfiguration(t *testing.T) {
	ours := edited(ready("web"), withMode("new"))
	scenario(t, "a variable that was never applied holds the wait", func(t *testing.T) {
		w := newWorld(edited(ours, withMode("old")))
		r := w.wait(t, defaults, asWritten(ours))
		r.at(100).shows("web", status.InProgress, "containers[app].env[MODE]")
		w.put(ours)
		r.ends(resolver.OutcomeMet, 100)
	})
	scenario(t, "losing it is a failure", func(t *testing.T) {
		w := newWorld(edited(deployment("web"), withMode("new")))
		r := w.wait(t, defaults, asWritten(ours)).at(5)
		w.put(edited(ours, withMode("old")))
		expectText(t, r.ends(resolver.OutcomeFailed, 5).Resources[0].Message, "superseded or rolled back")
	})
	scenario(t, "a ConfigMap is read whole", func(t *testing.T) {
		wanted := edited(configMap("settings"), func(c *corev1.ConfigMap) { c.Data = map[string]string{"a": "1"} })
		newWorld(configMap("settings")).wait(t, defaults, asWritten(wanted)).at(5).shows("settings", status.InProgress,
			"data.a")
	})
	scenario(t, "another difference only warns, even under Strict", func(t *testing.T) {
		r := newWorld(ours).wait(t, resolver.Options{Strict: true}, asWritten(edited(ours, withWorkingDir("/new"))))
		expectText(t, r.ends(resolver.OutcomeMet, 0).Resources[0].Warning, "containers[app].workingDir")
	})
}

func TestRollback(t *testing.T) {
	good, bad := edited(ready("web"), withWorkingDir("/old")), edited(deployment("web"), withWorkingDir("/new"))
	// change moves a stuck rollout to a ready template, whose ReplicaSet has that age.
	change := func(t *testing.T, options resolver.Options, wanted target.Target, to *appsv1.Deployment,
		age time.Duration) *trial {
		w := newWorld(bad, numberedSet(bad, 2, time.Minute))
		r := w.wait(t, options, wanted).at(5)
		w.put(numberedSet(to, 3, age), to)
		return r
	}
	scenario(t, "with no manifest it is an assumption", func(t *testing.T) {
		result := change(t, defaults, targetOf(bad), good, time.Hour).ends(resolver.OutcomeMet, 5).Resources[0]
		expect(t, "the basis", result.Basis, status.BasisAssumed)
		expectText(t, result.Warning, "rolled back")
	})
	scenario(t, "which Strict does not make", func(t *testing.T) {
		change(t, resolver.Options{Strict: true}, targetOf(bad), good, time.Hour).at(100).shows("web",
			status.InProgress, "rolled back")
	})
	scenario(t, "a fix is no rollback", func(t *testing.T) {
		result := change(t, defaults, targetOf(bad), good, 0).ends(resolver.OutcomeMet, 5).Resources[0]
		expect(t, "the basis", result.Basis, status.BasisRule)
	})
	scenario(t, "away from the manifest it fails", func(t *testing.T) {
		result := change(t, defaults, asWritten(bad), good, time.Hour).ends(resolver.OutcomeFailed, 5).Resources[0]
		expectText(t, result.Message,
			"rolled back to an earlier revision: it differs from the manifest in containers[app].workingDir")
	})
	scenario(t, "also if it only brings back a variable", func(t *testing.T) {
		change(t, defaults, asWritten(bad), edited(bad, available, withMode("old")),
			time.Hour).ends(resolver.OutcomeFailed, 5)
	})
	scenario(t, "towards the manifest it is the deploy", func(t *testing.T) {
		change(t, resolver.Options{Strict: true}, asWritten(good), good, time.Hour).ends(resolver.OutcomeMet, 5)
	})
	scenario(t, "a template seen before needs no right to ReplicaSets", func(t *testing.T) {
		w := newWorld(edited(deployment("web"), withWorkingDir("/old"))).fail(errRefused, "ReplicaSet")
		r := w.waitFor(t, defaults, bad).at(5)
		w.put(bad, good)
		expect(t, "the basis", r.ends(resolver.OutcomeMet, 5).Resources[0].Basis, status.BasisAssumed)
	})
}

func webAutoscaler(minimum int32, able corev1.ConditionStatus) *autoscalingv2.HorizontalPodAutoscaler {
	hpa := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("web-hpa")}
	hpa.Spec.MinReplicas = &minimum
	hpa.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	if able != "" {
		hpa.Status.Conditions = []autoscalingv2.HorizontalPodAutoscalerCondition{
			{Type: autoscalingv2.AbleToScale, Status: able},
			{Type: autoscalingv2.ScalingActive, Status: corev1.ConditionFalse, Reason: "FailedGetResourceMetric"},
		}
	}
	return hpa
}

func TestAutoscalerMinimum(t *testing.T) {
	wait := func(t *testing.T, w *world, hpa *autoscalingv2.HorizontalPodAutoscaler) *trial {
		w.put(hpa)
		scaler := targetOf(hpa)
		scaler.Version = "v2"
		return w.wait(t, defaults, targetOf(ready("web")), scaler)
	}
	scaled := func(n int32) *appsv1.Deployment {
		return edited(ready("web"), func(d *appsv1.Deployment) {
			d.Spec.Replicas, d.Status.Replicas, d.Status.UpdatedReplicas = &n, n, n
		}, available)
	}
	scenario(t, "the workload must reach it", func(t *testing.T) {
		w := newWorld(ready("web"))
		r := wait(t, w, webAutoscaler(3, corev1.ConditionTrue))
		r.at(100).shows("web", status.InProgress, "horizontalpodautoscaler/web-hpa to scale it to 3")
		w.put(scaled(3))
		r.ends(resolver.OutcomeMet, 100)
	})
	scenario(t, "or the minimum come down", func(t *testing.T) {
		w := newWorld(ready("web"))
		r := wait(t, w, webAutoscaler(3, corev1.ConditionTrue)).at(10)
		w.put(webAutoscaler(1, corev1.ConditionTrue))
		r.ends(resolver.OutcomeMet, 10)
	})
	scenario(t, "not from zero", func(t *testing.T) {
		wait(t, newWorld(scaled(0)), webAutoscaler(3, corev1.ConditionTrue)).ends(resolver.OutcomeMet, 0)
	})
	scenario(t, "not if the autoscaler has tried, and cannot scale", func(t *testing.T) {
		w, hpa := newWorld(ready("web")), webAutoscaler(3, corev1.ConditionFalse)
		time.Sleep(2 * time.Second)
		writtenBy[client.Object]("kube-controller-manager", "status", 0)(hpa)
		expectText(t, wait(t, w, hpa).ends(resolver.OutcomeMet, 0).Resources[0].Warning, "not scaling")
	})
	for name, able := range map[string]corev1.ConditionStatus{"has not looked": "", "looked too early": corev1.ConditionFalse} {
		scenario(t, "one that "+name+" gets the grace", func(t *testing.T) {
			wait(t, newWorld(ready("web")), webAutoscaler(3, able)).ends(resolver.OutcomeMet, 30)
		})
	}
}

func TestInstallHooks(t *testing.T) {
	wait := func(t *testing.T, failedAgo, releaseWrittenAgo time.Duration) *trial {
		failed := edited(job("setup"), ended(batchv1.JobFailed))
		failed.Status.Conditions[0].LastTransitionTime = metav1.NewTime(time.Now().Add(-failedAgo))
		hook := targetOf(failed)
		hook.InstallHook, hook.SkipIfAbsent = true, "a Helm hook"
		web := edited(ready("web"), writtenBy[*appsv1.Deployment]("helm", "", releaseWrittenAgo))
		return newWorld(failed, web).wait(t, defaults, hook, targetOf(web))
	}
	scenario(t, "one from before the last upgrade is skipped", func(t *testing.T) {
		expect(t, "the skipped", len(wait(t, time.Hour, time.Minute).ends(resolver.OutcomeMet, 0).Skipped), 1)
	})
	scenario(t, "one of this install fails the wait", func(t *testing.T) {
		wait(t, time.Minute, time.Hour).ends(resolver.OutcomeFailed, 0)
	})
}
