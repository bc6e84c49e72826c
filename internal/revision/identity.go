package revision

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

// podSpecPath is where a kind has its pod spec, if it has one.
func podSpecPath(kind schema.GroupKind) []string {
	switch kind {
	case schema.GroupKind{Kind: "Pod"}:
		return []string{"spec"}
	case schema.GroupKind{Group: "batch", Kind: "CronJob"}:
		return []string{"spec", "jobTemplate", "spec", "template", "spec"}
	default:
		return []string{"spec", "template", "spec"}
	}
}

func podSpecOf(kind schema.GroupKind, content map[string]any) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(content, podSpecPath(kind)...)
	spec, _ := field.(map[string]any)
	return spec
}

// containersOf gives the init containers first.
func containersOf(podSpec map[string]any) []map[string]any {
	var containers []map[string]any
	for _, key := range []string{"initContainers", "containers"} {
		items, _ := podSpec[key].([]any)
		for _, item := range items {
			if container, ok := item.(map[string]any); ok {
				containers = append(containers, container)
			}
		}
	}
	return containers
}
