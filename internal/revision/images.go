package revision

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/pkg/target"
)

// Images gives the images of a Pod or of an object's pod template, init
// containers first. A container with a blank image, which something else is to
// fill in, is left out.
func Images(object runtime.Object) []target.Image {
	switch o := object.(type) {
	case *corev1.Pod:
		return typedImages(&o.Spec)
	case *appsv1.Deployment:
		return typedImages(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return typedImages(&o.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return typedImages(&o.Spec.Template.Spec)
	case *appsv1.ReplicaSet:
		return typedImages(&o.Spec.Template.Spec)
	case *batchv1.Job:
		return typedImages(&o.Spec.Template.Spec)
	case *batchv1.CronJob:
		return typedImages(&o.Spec.JobTemplate.Spec.Template.Spec)
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil
	}
	path := []string{"spec", "template", "spec"}
	switch kind := object.GetObjectKind().GroupVersionKind(); {
	case kind.Group == "" && kind.Kind == "Pod":
		path = []string{"spec"}
	case kind.Group == "batch" && kind.Kind == "CronJob":
		path = []string{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	value, _, _ := unstructured.NestedFieldNoCopy(content, path...)
	spec, _ := value.(map[string]any)
	return unstructuredImages(spec)
}

func typedImages(spec *corev1.PodSpec) []target.Image {
	var images []target.Image
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			images = appendImage(images, containers[i].Name, containers[i].Image)
		}
	}
	return images
}

func unstructuredImages(spec map[string]any) []target.Image {
	var images []target.Image
	for _, field := range []string{"initContainers", "containers"} {
		containers, _ := spec[field].([]any)
		for _, item := range containers {
			container, _ := item.(map[string]any)
			name, _ := container["name"].(string)
			image, _ := container["image"].(string)
			images = appendImage(images, name, image)
		}
	}
	return images
}

func appendImage(images []target.Image, container, reference string) []target.Image {
	if strings.TrimSpace(reference) == "" {
		return images
	}
	return append(images, target.Image{Container: container, Reference: reference})
}
