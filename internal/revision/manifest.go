package revision

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/jsonview"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/pkg/target"
)

// NewManifest keeps what bears on the verdict of an object that was, or will be,
// applied. The object needs its apiVersion and kind. It is neither changed nor kept.
func NewManifest(object *unstructured.Unstructured, checks target.Checks) *target.Manifest {
	kind := object.GroupVersionKind().GroupKind()
	metadata, _ := object.Object["metadata"].(map[string]any)
	spec, _ := object.Object["spec"].(map[string]any)
	manifest := &target.Manifest{
		Labels:       pick(metadata["labels"], checks.Match),
		Annotations:  pick(metadata["annotations"], checks.Match),
		UID:          types.UID(textOf(metadata["uid"])),
		IgnoreFields: ignoredFields(metadata, checks),
	}
	if len(checks.Match) > 0 {
		annotations, _, _ := unstructured.NestedFieldNoCopy(object.Object, podAnnotationsPath(kind)...)
		manifest.PodAnnotations = pick(annotations, checks.Match)
	}
	if generation := metadata["generation"]; generation != nil {
		manifest.Generation, _ = strconv.ParseInt(textOf(generation), 10, 64) // Anything else counts as none.
	}
	if !checks.IgnoreImages {
		for _, image := range imagesOf(kind, object.Object) {
			if !isIgnored(kind, image.field, manifest.IgnoreFields) {
				manifest.Images = append(manifest.Images, image.Image)
			}
		}
	}
	if !checks.IgnoreImages && !checks.IgnoreConfig {
		// A manifest with a UID came back from the server. It has defaults and the writes of controllers, which may
		// change again, so only its identifying fields are compared.
		identityOnly := manifest.UID != ""
		manifest.Fingerprint = string(fingerprint(kind, object.Object, identityOnly))
	}
	switch kind.String() {
	case "Deployment.apps", "Deployment.extensions":
		manifest.Paused = spec["paused"] == true
	case "Job.batch":
		manifest.Suspended = spec["suspend"] == true
		manifest.HasTTL = spec["ttlSecondsAfterFinished"] != nil
	case "Secret":
		manifest.ServiceAccountToken = object.Object["type"] == "kubernetes.io/service-account-token"
	}
	return manifest
}

// ignoredFields joins the paths of the checks with those of the manifest's annotation.
func ignoredFields(metadata map[string]any, checks target.Checks) []string {
	annotations, _ := metadata["annotations"].(map[string]any)
	own := strings.FieldsFunc(textOf(annotations[marker.IgnoreFields]), func(char rune) bool {
		return char == ',' || char == '\n'
	})
	if len(own) == 0 {
		return checks.IgnoreFields
	}
	return append(own, checks.IgnoreFields...)
}

// pick copies the entries with those keys from a map of labels or annotations. It gives nil if there are none.
func pick(mapping any, keys []string) map[string]string {
	entries, _ := mapping.(map[string]any)
	var picked map[string]string
	for _, key := range keys {
		if entry, found := entries[key]; found {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = textOf(entry)
		}
	}
	return picked
}

func textOf(scalar any) string {
	if text, ok := scalar.(string); ok {
		return text
	}
	return jsonview.Of(scalar).Text()
}
