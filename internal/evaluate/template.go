package evaluate

import (
	"hash/fnv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/jsonview"
	"github.com/kwait/kwait/internal/kinds"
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
func newTemplateFacts(kind schema.GroupKind, object Object) *templateFacts {
	replicas := int32(unscaled)
	switch count := jsonview.Of(object).Get("spec", "replicas").Interface().(type) {
	case int32:
		replicas = count
	case int64:
		replicas = int32(count)
	}
	template := kinds.PodTemplate(kind, object)
	if _, isRevision := object.(*appsv1.ControllerRevision); isRevision { // It has the labels of its template.
		template = &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: object.GetLabels()}}
	}
	switch {
	case template == nil && replicas == unscaled:
		return nil
	case template == nil:
		return &templateFacts{replicas: replicas}
	}

	facts := &templateFacts{backend: serving.NewBackend(template.Labels, &template.Spec), replicas: replicas}
	switch object.(type) {
	case *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet, *unstructured.Unstructured:
		facts.hash, facts.settings = hashOfTemplate(template), countSettings(&template.Spec)
	}
	return facts
}

func hashOfTemplate(template *corev1.PodTemplateSpec) uint64 {
	encoded, _ := template.Marshal() // Generated code that cannot fail; it sorts map keys.
	hash := fnv.New64a()
	_, _ = hash.Write(encoded)
	return hash.Sum64()
}

func countSettings(pod *corev1.PodSpec) int32 {
	settings := len(pod.Volumes)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			settings += 1 + len(c.Command) + len(c.Args) + len(c.Env) + len(c.EnvFrom)
		}
	}
	return int32(settings)
}
