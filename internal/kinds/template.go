package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/jsonview"
)

// PodTemplatePath gives the keys that lead to a kind's pod template, if it has one, and from there on to a field. A Pod
// is its own template, and a custom kind is taken to be laid out as a Deployment is.
func PodTemplatePath(kind schema.GroupKind, field ...string) []string {
	switch kind {
	case schema.GroupKind{Kind: "Pod"}:
		return field
	case schema.GroupKind{Group: "batch", Kind: "CronJob"}:
		return append([]string{"spec", "jobTemplate", "spec", "template"}, field...)
	default:
		return append([]string{"spec", "template"}, field...)
	}
}

// PodTemplate gives nil for an object that has none. The caller must not change it.
func PodTemplate(kind schema.GroupKind, object runtime.Object) *corev1.PodTemplateSpec {
	switch found := jsonview.Of(object).Get(PodTemplatePath(kind)...).Interface().(type) {
	case *corev1.PodTemplateSpec:
		return found
	case *corev1.Pod:
		return &corev1.PodTemplateSpec{ObjectMeta: found.ObjectMeta, Spec: found.Spec}
	case map[string]any:
		template := &corev1.PodTemplateSpec{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(found, template)
		if err == nil && len(template.Spec.Containers) > 0 {
			return template
		}
	}
	return nil
}
