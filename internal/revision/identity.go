package revision

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
)

// Identifying fields are those that tell one release from another, and that
// admission seldom rewrites: a ConfigMap's data, what a container runs with,
// and the objects that volumes name.

func isContainerList(key string) bool { return key == "containers" || key == "initContainers" }

func isDataField(key string) bool { return key == "data" || key == "binaryData" }

func identifiesContainer(key string) bool {
	return key == "command" || key == "args" || key == "env" || key == "envFrom"
}

func namesObject(volumeField string) bool {
	switch volumeField {
	case "configMap.name", "secret.secretName", "persistentVolumeClaim.claimName",
		"projected.sources.configMap.name", "projected.sources.secret.name",
		"csi.nodePublishSecretRef.name", "csi.volumeAttributes.secretProviderClass":
		return true
	}
	return false
}

func identifies(kind schema.GroupKind, field fieldPath) bool {
	if kind == configMapKind {
		return isDataField(field[0].key)
	}
	inPod := field.below(podSpecPath(kind))
	switch {
	case len(inPod) < 3:
		return false
	case isContainerList(inPod[0].key):
		return identifiesContainer(inPod[2].key)
	default:
		return inPod[0].key == "volumes" && namesObject(strings.Join(inPod[2:].keys(), "."))
	}
}

func podSpecPath(kind schema.GroupKind) []string { return kinds.PodTemplatePath(kind, "spec") }

func podAnnotationsPath(kind schema.GroupKind) []string {
	return kinds.PodTemplatePath(kind, "metadata", "annotations")
}

func isEnv(kind schema.GroupKind, field fieldPath) bool {
	return len(field) > 0 && field[len(field)-1].key == "env" && identifies(kind, field)
}

func isPodAnnotation(kind schema.GroupKind, field fieldPath) bool {
	return len(field.below(podAnnotationsPath(kind))) == 1
}

// isIgnored tells whether one of the paths leads to the field, or to one above it. A path starts at the top of the
// object or, as in messages, in its pod spec.
func isIgnored(kind schema.GroupKind, field fieldPath, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		path = strings.TrimPrefix(strings.TrimSpace(path), ".")
		inPod := field.below(podSpecPath(kind))
		return field.startsWith(path) || isNamedFromPodSpec(inPod) && inPod.startsWith(path)
	})
}

func isNamedFromPodSpec(inPod fieldPath) bool {
	return len(inPod) >= 2 && (isContainerList(inPod[0].key) || inPod[0].key == "volumes")
}
