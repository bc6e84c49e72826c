package revision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	return unstructuredImages(object.GetObjectKind().GroupVersionKind().GroupKind(), content)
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

func unstructuredImages(kind schema.GroupKind, content map[string]any) []target.Image {
	var images []target.Image
	for _, container := range containersOf(podSpecOf(kind, content)) {
		name, _ := container["name"].(string)
		image, _ := container["image"].(string)
		images = appendImage(images, name, image)
	}
	return images
}

func appendImage(images []target.Image, container, reference string) []target.Image {
	if strings.TrimSpace(reference) == "" {
		return images
	}
	return append(images, target.Image{Container: container, Reference: reference})
}

// compareImages gives the first difference, or else what must be assumed for there to be none.
func compareImages(wanted []target.Image, live *liveObject, strict bool) (difference, assumption string) {
	images := Images(live.object)
	for _, want := range wanted {
		got, likeness := closest(want, images)
		if likeness == same {
			continue
		}
		container := "a container"
		if want.Container != "" {
			container = "container " + want.Container
		}
		if got == "" {
			absent := container + " with image " + want.Reference
			return absent + " is in the manifest, but not yet in the cluster", ""
		}
		both := fmt.Sprintf("%s has image %s, but the manifest says %s", container, got, want.Reference)
		pinned := likeness == untagged && wasApplied(want, live)
		switch {
		case likeness == moved && !strict:
			assumption = cmp.Or(assumption, both+"; taken to be a mirror of it")
		case pinned && !strict:
			assumption = cmp.Or(assumption, both+"; taken to be the digest of that tag, which kubectl last applied")
		case likeness == untagged && !pinned:
			return both + "; if a webhook replaces tags with digests, use --check-images=false", ""
		default:
			return both, ""
		}
	}
	return "", assumption
}

// wasApplied tells whether kubectl last applied that image, and has not undone that since.
func wasApplied(image target.Image, live *liveObject) bool {
	_, likeness := closest(image, unstructuredImages(live.kind, live.lastApplied()))
	var container fieldPath
	for _, key := range podSpecPath(live.kind) {
		container = append(container, step{key: key})
	}
	container = append(container, step{key: "containers"}, step{name: image.Container}, step{key: "image"})
	return likeness == same && !slices.ContainsFunc(live.ownersOf(container), isUndo)
}

// closest gives the image of the same container, or of any if it has no name.
func closest(want target.Image, live []target.Image) (string, likeness) {
	found, best := "", different
	for _, got := range live {
		if want.Container != "" && !sameText(want.Container, got.Container) {
			continue
		}
		if l := compareReferences(want.Reference, got.Reference); found == "" || l > best {
			found, best = got.Reference, l
		}
	}
	return found, best
}
