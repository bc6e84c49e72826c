package resolver_test

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func codesOf(summary *resolver.Summary) string {
	var codes []string
	for _, result := range summary.Resources {
		for _, w := range result.Warnings.All() {
			codes = append(codes, string(w.Code))
		}
	}
	return strings.Join(codes, " ")
}

func annotated(key, value string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Annotations = map[string]string{key: value} }
}

func TestMinAvailable(t *testing.T) {
	rollout := func(total, updated, available int32) *appsv1.Deployment {
		return edited(deployment("web"), withReplicas(10), func(d *appsv1.Deployment) {
			d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.AvailableReplicas = total, updated, available
		})
	}
	scenario(t, "old pods do not count, and a percentage is rounded up", func(t *testing.T) {
		w := newWorld(rollout(12, 9, 10))
		r := w.waitFor(t, resolver.Options{MinAvailable: "75%"}, ready("web")).at(5)
		w.put(rollout(11, 9, 10))
		summary := r.ends(met, 5)
		expect(t, "the warnings", codesOf(summary), "MinAvailable")
		expectText(t, summary.Resources[0].Warning, "2 of its 10 pods")
	})
	scenario(t, "the annotation overrules the option, and asks for all at most", func(t *testing.T) {
		w := newWorld(edited(rollout(10, 10, 9), annotated("kwait/min-available", "50")))
		r := w.waitFor(t, resolver.Options{MinAvailable: "1"}, ready("web")).at(5)
		w.put(rollout(10, 10, 10))
		expect(t, "the warnings", codesOf(r.ends(met, 5)), "")
	})
	scenario(t, "a bad option is an error", func(t *testing.T) {
		newWorld(ready("web")).waitFor(t, resolver.Options{MinAvailable: "0"}, ready("web")).ends(rejected, 0)
	})
}

func TestOwnGrace(t *testing.T) {
	scenario(t, "it takes the place of the wait's", func(t *testing.T) {
		w := newWorld()
		w.put(edited(w.family(edited(deployment("web"), annotated("kwait/grace", "2m"))), secretMissing))
		w.waitFor(t, defaults, ready("web")).ends(fails, 120)
	})
}

func TestFailOnWarning(t *testing.T) {
	paused := edited(ready("web"), func(d *appsv1.Deployment) { d.Spec.Paused = true })
	for failOn, want := range map[string]resolver.Outcome{
		"warning": fails, "warning=status": fails, "warning=Drift": met, "warning=Drif": rejected,
	} {
		scenario(t, failOn, func(t *testing.T) {
			wanted := targetOf(paused)
			wanted.Goal.FailOn = []string{failOn}
			newWorld(paused).wait(t, defaults, wanted).ends(want, 0)
		})
	}
}

func TestScaledToZero(t *testing.T) {
	zero := edited(deployment("web"), withReplicas(0), func(d *appsv1.Deployment) { d.Generation, d.Status.ObservedGeneration = 2, 2 })
	byKEDA := edited(zero, func(d *appsv1.Deployment) {
		d.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "keda", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)}}
	})
	for want, after := range map[string]*appsv1.Deployment{"ScaledToZero": zero, "": byKEDA} {
		scenario(t, "during the wait gives the warning "+want, func(t *testing.T) {
			w := newWorld(deployment("web"))
			r := w.waitFor(t, defaults, zero).at(5)
			w.put(after)
			expect(t, "the warnings", codesOf(r.ends(met, 5)), want)
		})
	}
	scenario(t, "one that was at zero all along is meant to be", func(t *testing.T) {
		newWorld(zero).waitFor(t, resolver.Options{Strict: true}, zero).ends(met, 0)
	})
}

func TestWhatHasEnded(t *testing.T) {
	done := edited(job("migrate"), ended(batchv1.JobComplete))
	scenario(t, "it fails a condition that it can no longer meet", func(t *testing.T) {
		newWorld(done).wait(t, defaults, withGoal(done, "condition=Failed")).ends(fails, 0)
	})
	scenario(t, "but may yet be given a label", func(t *testing.T) {
		newWorld(done).wait(t, defaults, withGoal(done, "condition=Complete", "jsonpath={.metadata.labels.seen}")).at(100)
	})
}

func TestConfigurationThatIsNotRunning(t *testing.T) {
	const dataOnly, withLabels = `{"f:data":{"f:pool":{}}}`, `{"f:data":{"f:pool":{}},"f:metadata":{"f:labels":{"f:chart":{}}}}`
	asVariables := func(d *appsv1.Deployment) {
		source := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}
		d.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: source}}
	}
	mounted := func(subPath string) func(*appsv1.Deployment) {
		return func(d *appsv1.Deployment) {
			source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}
			d.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
			d.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "v", SubPath: subPath}}
		}
	}
	for _, test := range []struct {
		name, fields string
		web          *appsv1.Deployment
		want         string
	}{
		{"variables", dataOnly, edited(ready("web"), asVariables), "ConfigNotRunning"},
		{"a subPath", dataOnly, edited(ready("web"), mounted("pool")), "ConfigNotRunning"},
		{"a whole volume", dataOnly, edited(ready("web"), mounted("")), ""},
		{"a write that may be of a label", withLabels, edited(ready("web"), asVariables), ""},
		{"Reloader", dataOnly, edited(ready("web"), asVariables, annotated("reloader.stakater.com/auto", "true")), ""},
	} {
		scenario(t, test.name, func(t *testing.T) {
			w, settings, web := newWorld(), configMap("settings"), test.web.DeepCopy()
			web.CreationTimestamp = metav1.Now()
			pod := w.family(web)
			w.put(edited(pod, running))
			time.Sleep(time.Hour)
			settings.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.Now()), FieldsV1: metav1.NewFieldsV1(test.fields)}}
			w.put(settings)
			expect(t, "the warnings", codesOf(w.waitFor(t, defaults, settings, web).ends(met, 0)), test.want)
			w.put(edited(pod, running))
			expect(t, "the warnings after a restart", codesOf(w.waitFor(t, defaults, settings, web).ends(met, 0)), "")
		})
	}
}

func TestHintsOfAPendingWait(t *testing.T) {
	scenario(t, "an old pod that is shutting down is named if the rollout waits for it", func(t *testing.T) {
		w, web := newWorld(), deployment("web")
		pod := edited(w.family(web), running)
		pod.DeletionTimestamp = new(metav1.Now())
		w.put(pod)
		w.waitFor(t, defaults, web).at(1).shows("web", status.InProgress, "the old pod/"+pod.Name+" is still shutting down")
	})
	scenario(t, "a pod that serves but is meant to end is told of another goal", func(t *testing.T) {
		w := newWorld()
		pod := edited(w.family(deployment("web")), running)
		pod.OwnerReferences, pod.Spec.RestartPolicy = nil, corev1.RestartPolicyNever
		w.put(pod)
		r := w.waitFor(t, defaults, pod)
		r.ends(resolver.OutcomeTimeout, timeout.Seconds())
		expectText(t, r.output(), "use --for=condition=Ready")
	})
}
