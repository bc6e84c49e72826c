package revision

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

// A fingerprint is the JSON of a manifest without what is not compared. Every
// scalar is a string, and a long one is replaced by its hash.

var (
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
)

// fingerprint gives "" if there is nothing to compare.
func fingerprint(object *unstructured.Unstructured) string {
	kind := object.GroupVersionKind().GroupKind()
	if kind == secretKind {
		return ""
	}
	fields := comparedFields(kind, object.Object)
	// What came back from the server has defaults and the writes of controllers,
	// which may change again. With no apiVersion, only identifying fields count.
	if object.GetUID() != "" {
		fields = identifyingFields(kind, fields)
	} else if len(fields) > 0 {
		fields["apiVersion"] = object.GetAPIVersion()
	}
	if len(fields) == 0 {
		return ""
	}
	// Maps, lists and strings always encode.
	encoded, _ := json.Marshal(fields, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(encoded)
}

// decodeObject gives nil for text that is not a JSON object.
func decodeObject(text string) map[string]any {
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// NeedsBody tells whether comparing an object with the manifest takes more than its metadata.
func NeedsBody(manifest *target.Manifest) bool {
	return manifest != nil && (len(manifest.Images) > 0 || hasBody(decodeObject(manifest.Fingerprint)))
}

func hasBody(fields map[string]any) bool {
	for key := range fields {
		if key != "apiVersion" && key != "metadata" {
			return true
		}
	}
	return false
}

// comparedFields copies what is compared of an object's content.
func comparedFields(kind schema.GroupKind, content map[string]any) map[string]any {
	fields := make(map[string]any, len(content))
	for key, field := range content {
		switch key {
		case "apiVersion", "kind", "status", "sops": // SOPS removes its key as it decrypts.
		case "metadata":
			setField(fields, key, comparedMetadata(field))
		default:
			setField(fields, key, field)
		}
	}
	for _, container := range containersOf(podSpecOf(kind, fields)) {
		delete(container, "image") // Images have rules of their own.
		if env, ok := container["env"].([]any); ok {
			container["env"] = effectiveEnv(env)
		}
	}
	return fields
}

func comparedMetadata(field any) map[string]any {
	metadata, _ := field.(map[string]any)
	compared := map[string]any{}
	for _, key := range []string{"labels", "annotations"} {
		entries, _ := metadata[key].(map[string]any)
		kept := make(map[string]any, len(entries))
		for name, entry := range entries {
			if !isToolMark(name) {
				kept[name] = entry
			}
		}
		compared[key] = kept
	}
	return compared
}

// isToolMark holds for the labels and annotations that Helm, Argo CD, kubectl
// and controllers overwrite, and for those that only speak to kwait.
func isToolMark(key string) bool {
	switch key {
	case "app.kubernetes.io/managed-by", "app.kubernetes.io/instance", corev1.LastAppliedConfigAnnotation,
		"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation":
		return true
	}
	return strings.HasPrefix(key, "kwait/")
}

// setField stores a reduced copy of a field, unless it is empty.
func setField(fields map[string]any, key string, field any) {
	if field == nil || hasPlaceholder(key) {
		return
	}
	switch field := field.(type) {
	case map[string]any:
		if key == "binaryData" {
			field = withoutLineBreaks(field)
		}
		if reduced := reduceMap(field); len(reduced) > 0 {
			fields[key] = reduced
		}
	case []any:
		if len(field) > 0 {
			fields[key] = reduce(field)
		}
	default:
		if key == "caBundle" {
			// Generated manifests hold a newline, "Cg==", until a CA is injected.
			field = strings.TrimPrefix(joinLines(field), "Cg==")
		}
		fields[key] = reduce(field)
	}
}

func reduce(field any) any {
	switch field := field.(type) {
	case map[string]any:
		return reduceMap(field)
	case []any:
		items := make([]any, len(field))
		for i, item := range field {
			items[i] = reduce(item)
		}
		return items
	default:
		return shorten(textOf(field))
	}
}

func reduceMap(fields map[string]any) map[string]any {
	reduced := make(map[string]any, len(fields))
	for key, field := range fields {
		setField(reduced, key, field)
	}
	return reduced
}

// joinLines undoes the wrapping of base64, which the server ignores.
func joinLines(encoded any) string { return strings.Join(strings.Fields(textOf(encoded)), "") }

func withoutLineBreaks(data map[string]any) map[string]any {
	joined := make(map[string]any, len(data))
	for key, encoded := range data {
		joined[key] = joinLines(encoded)
	}
	return joined
}

// effectiveEnv keeps the last variable of each name, as the kubelet does, and
// spells out the empty value of one that has none.
func effectiveEnv(env []any) []any {
	effective := make([]any, 0, len(env))
	seen := make(map[string]bool, len(env))
	for _, item := range slices.Backward(env) {
		variable, ok := item.(map[string]any)
		name := textOf(variable["name"])
		if !ok || seen[name] {
			continue
		}
		seen[name] = true
		if variable["value"] == nil && variable["valueFrom"] == nil {
			variable["value"] = ""
		}
		effective = append(effective, variable)
	}
	slices.Reverse(effective)
	return effective
}
