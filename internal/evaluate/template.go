package evaluate

import (
	"hash/fnv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/serving"
)

// unscaled stands for the replicas of a kind that has no such field.
const unscaled = -1

// templateFacts describes the pods that an object runs, or is.
type templateFacts struct {
	backend serving.Backend
	// hash tells one revision from another. It is 0 for a kind that has no revisions.
	hash     uint64
	replicas int32
	// settings counts the variables, arguments, volumes and containers.
	settings int32
}

// newTemplateFacts gives nil for an object with neither a pod template nor replicas.
func newTemplateFacts(object Object) *templateFacts {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return revisedTemplate(&o.Spec.Template, ptr.Deref(o.Spec.Replicas, 1))
	case *appsv1.StatefulSet:
		return revisedTemplate(&o.Spec.Template, ptr.Deref(o.Spec.Replicas, 1))
	case *appsv1.DaemonSet:
		return revisedTemplate(&o.Spec.Template, unscaled)
	case *appsv1.ReplicaSet:
		return plainTemplate(o.Spec.Template.Labels, &o.Spec.Template.Spec, ptr.Deref(o.Spec.Replicas, 1))
	case *corev1.ReplicationController:
		template := ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{})
		return plainTemplate(template.Labels, &template.Spec, ptr.Deref(o.Spec.Replicas, 1))
	case *appsv1.ControllerRevision: // It has the labels of its template.
		return plainTemplate(o.Labels, &corev1.PodSpec{}, unscaled)
	case *batchv1.Job:
		return plainTemplate(o.Spec.Template.Labels, &o.Spec.Template.Spec, unscaled)
	case *batchv1.CronJob:
		template := &o.Spec.JobTemplate.Spec.Template
		return plainTemplate(template.Labels, &template.Spec, unscaled)
	case *corev1.Pod:
		return plainTemplate(o.Labels, &o.Spec, unscaled)
	case *unstructured.Unstructured:
		return customTemplate(o)
	default:
		return nil
	}
}

func plainTemplate(labels map[string]string, spec *corev1.PodSpec, replicas int32) *templateFacts {
	return &templateFacts{backend: serving.NewBackend(labels, spec), replicas: replicas}
}

func revisedTemplate(template *corev1.PodTemplateSpec, replicas int32) *templateFacts {
	facts := plainTemplate(template.Labels, &template.Spec, replicas)
	encoded, _ := template.Marshal() // Generated code that cannot fail; it sorts map keys.
	hash := fnv.New64a()
	_, _ = hash.Write(encoded)
	facts.hash = hash.Sum64()

	settings := len(template.Spec.Volumes)
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			c := &containers[i]
			settings += 1 + len(c.Command) + len(c.Args) + len(c.Env) + len(c.EnvFrom)
		}
	}
	facts.settings = int32(settings)
	return facts
}

// customTemplate goes by the fields that a Deployment has.
func customTemplate(object *unstructured.Unstructured) *templateFacts {
	spec, _ := object.Object["spec"].(map[string]any)
	replicas, isScaled := spec["replicas"].(int64)
	if !isScaled {
		replicas = unscaled
	}
	if content, hasTemplate := spec["template"].(map[string]any); hasTemplate {
		var template corev1.PodTemplateSpec
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, &template)
		if err == nil && len(template.Spec.Containers) > 0 {
			return revisedTemplate(&template, int32(replicas))
		}
	}
	if !isScaled {
		return nil
	}
	return &templateFacts{replicas: int32(replicas)}
}
