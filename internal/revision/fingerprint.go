package revision

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

var (
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
)

// fingerprint gives the fields of a manifest that are compared, with a hash in
// place of each long value. It is empty if there are none.
func fingerprint(kind schema.GroupKind, content map[string]any, identityOnly bool) tree {
	if kind == secretKind || content == nil {
		return ""
	}
	e := encoder{kind: kind, identityOnly: identityOnly, at: make(fieldPath, 0, 16), buffer: make([]byte, 0, 512)}
	e.addMap(content)
	encoded := tree(e.buffer)
	if !hasBody(encoded) && encoded.get("metadata") == "" {
		return ""
	}
	return encoded
}

// NeedsBody tells whether comparing an object with the manifest takes more than its metadata.
func NeedsBody(manifest *target.Manifest) bool {
	return manifest != nil &&
		(len(manifest.Images)+len(manifest.PodAnnotations) > 0 || hasBody(tree(manifest.Fingerprint)))
}

func hasBody(fingerprint tree) bool {
	for key := range fingerprint.fields() {
		if key != "apiVersion" && key != "metadata" {
			return true
		}
	}
	return false
}

// encoder writes a tree. Each method that adds a value reports whether any part of that value is to be compared.
type encoder struct {
	kind         schema.GroupKind
	identityOnly bool
	at           fieldPath
	buffer       []byte
}

func (e *encoder) add(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return e.addMap(value)
	case []any:
		return e.addList(value)
	default:
		return e.addScalar(value)
	}
}

func (e *encoder) addMap(fields map[string]any) bool {
	e.buffer = append(e.buffer, mapTag)
	empty := len(e.buffer)
	keys := slices.AppendSeq(make([]string, 0, 8), maps.Keys(fields))
	slices.Sort(keys)
	for _, key := range keys {
		e.at = append(e.at, step{key: key})
		if field := fields[key]; field != nil && e.isCompared(fields) {
			e.addField(key, field)
		}
		e.at = e.at[:len(e.at)-1]
	}
	return len(e.buffer) > empty
}

func (e *encoder) addField(key string, field any) {
	keyStart := len(e.buffer)
	e.buffer = endPart(append(e.buffer, key...), keyStart)
	fieldStart := len(e.buffer)
	if e.add(field) {
		e.buffer = endPart(e.buffer, fieldStart)
	} else {
		e.buffer = e.buffer[:keyStart]
	}
}

// addList keeps an empty item, so that the others keep their places.
func (e *encoder) addList(items []any) bool {
	if isEnv(e.kind, e.at) {
		items = withValues(items)
	}
	e.buffer = append(e.buffer, listTag)
	e.at = append(e.at, step{})
	holdsAny := false
	for _, item := range items {
		start := len(e.buffer)
		if e.add(item) {
			holdsAny = true
		}
		e.buffer = endPart(e.buffer, start)
	}
	e.at = e.at[:len(e.at)-1]
	return holdsAny
}

func (e *encoder) addScalar(scalar any) bool {
	text := textOf(scalar)
	parent, key := e.at.last()
	if key == "caBundle" || parent == "binaryData" {
		text = strings.Join(strings.Fields(text), "") // The server ignores line breaks in base64.
	}
	if key == "caBundle" && text == "Cg==" {
		text = "" // Generated manifests hold this newline until a CA is injected.
	}
	e.buffer = append(e.buffer, scalarTag)
	if _, isFinal := scalar.(FinalBlock); isFinal && text != "" {
		e.buffer, text = append(e.buffer, finalBlockPrefix...), trimEnd(text)
	}
	e.buffer = append(e.buffer, shorten(text)...)
	namesItem := key == "name" && (isContainerList(parent) || parent == "volumes")
	return !e.identityOnly || namesItem || identifies(e.kind, e.at)
}

// isCompared tells whether the field that the encoder is at belongs in the fingerprint. siblings is the map that has
// the field.
func (e *encoder) isCompared(siblings map[string]any) bool {
	key, depth := e.at[len(e.at)-1].key, len(e.at)
	switch inMetadata := e.at[0].key == "metadata"; {
	case hasPlaceholder(key):
		return false
	case depth == 1:
		return key != "kind" && key != "status" && key != "sops" // SOPS removes its key as it decrypts.
	case inMetadata && depth == 2:
		return key == "labels" || key == "annotations"
	case inMetadata:
		return !isToolMark(key)
	case depth == 4 && e.at[1].key == "volumeClaimTemplates":
		return key == "metadata" || key == "spec" // The server sets the kind and the status, or leaves them out.
	case key == "serviceAccount" && len(e.at.below(podSpecPath(e.kind))) == 1:
		return textOf(siblings["serviceAccountName"]) == "" // The server copies that over this older field.
	case key == "sessionAffinityConfig" && depth == 2:
		return siblings["sessionAffinity"] == "ClientIP" // The server drops it otherwise.
	case key == "image":
		// The images of containers are left to compareImages.
		inPod := e.at.below(podSpecPath(e.kind))
		return len(inPod) != 3 || !isContainerList(inPod[0].key)
	default:
		return true
	}
}

// isToolMark tells whether a label or an annotation is one that Helm, Argo CD, kubectl or a controller overwrites, or
// one of kwait's own.
func isToolMark(key string) bool {
	switch key {
	case "app.kubernetes.io/managed-by", "app.kubernetes.io/instance", corev1.LastAppliedConfigAnnotation,
		"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation":
		return true
	}
	return strings.HasPrefix(key, "kwait/")
}

// withValues spells out the empty value of each variable that has none.
func withValues(env []any) []any {
	env = slices.Clone(env)
	for i, item := range env {
		variable, _ := item.(map[string]any)
		if variable != nil && variable["value"] == nil && variable["valueFrom"] == nil {
			env[i] = map[string]any{"name": variable["name"], "value": ""}
		}
	}
	return env
}
