package decode

import (
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/pkg/target"
)

// expectations keeps the parts of a manifest that bear on the verdict. Content is the whole object as kubectl
// would send it, and is dropped afterwards.
func (d decoder) expectations(kind schema.GroupKind, object node, content *unstructured.Unstructured) *target.Manifest {
	metadata, spec := object.get("metadata"), object.get("spec")
	expected := &target.Manifest{
		Labels:      pick(metadata.get("labels"), d.options.Match),
		Annotations: pick(metadata.get("annotations"), d.options.Match),
		UID:         types.UID(metadata.get("uid").String()),
	}
	expected.Generation, _ = strconv.ParseInt(metadata.get("generation").String(), 10, 64) // Most manifests have none.
	if d.options.CheckImages {
		expected.Images = revision.Images(content)
	}
	switch kind.String() {
	case "Deployment.apps", "Deployment.extensions":
		expected.Paused, _ = spec.get("paused").value().(bool)
	case "Job.batch":
		expected.Suspended, _ = spec.get("suspend").value().(bool)
		expected.HasTTL = !spec.get("ttlSecondsAfterFinished").isNull()
	case "Secret":
		expected.ServiceAccountToken = object.get("type").String() == "kubernetes.io/service-account-token"
	}
	return expected
}

// pick gives nil when the mapping has none of the keys.
func pick(mapping node, keys []string) map[string]string {
	var picked map[string]string
	for _, key := range keys {
		if entry, found := mapping.lookup(key); found {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = entry.String()
		}
	}
	return picked
}
