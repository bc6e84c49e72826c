package redact

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A longer annotation may be a packed copy of the object.
const maxAnnotation = 256

var (
	// envField is a container's env, and what operators call theirs, such as extraEnv and envVars.
	envField = regexp.MustCompile(`(^e|E)nv(s|Vars?|ironment(Variables)?)?$`)
	// valuesField holds Helm's values, or text that is merged into manifests, in Flux, Argo CD and their like.
	valuesField = regexp.MustCompile(
		`^((helmV|v)alues(Object|Content|Inline)?|set|substitute|patch|manifest|templatePatch|resourcesTemplate)$`)
	// copyAnnotation holds an object as it was applied, or a checksum by which a guess at a Secret could be tested.
	copyAnnotation = regexp.MustCompile(`(?i)applied|original|checksum`)
)

// Masker prepares whole objects for saving. It replaces values by numbers, and gives equal values the same number, so
// that a ReplicaSet's template still equals its Deployment's. Unlike a hash, a number cannot be used to test a guess.
type Masker map[[2]string]string

// Mask changes the object in place.
func (m Masker) Mask(object *unstructured.Unstructured) {
	// Of managedFields only the times are of use, and whether a manager writes the spec.
	writes, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields")
	list, _ := writes.([]any)
	for _, write := range list {
		entry, _ := write.(map[string]any)
		owned, _ := entry["fieldsV1"].(map[string]any)
		for field := range owned {
			owned[field] = map[string]any{}
		}
	}
	for _, field := range messageFields {
		if redacted, changed := redactMessages(object.Object[field], isMessageField(field)); changed {
			object.Object[field] = redacted
		}
	}
	m.walk(object.Object)
	// Any other text in a status may quote an object too. This comes last, since a copy of the spec's values there must
	// get the same numbers as the spec.
	if redacted, changed := redactMessages(object.Object["status"], true); changed {
		object.Object["status"] = redacted
	}
}

func (m Masker) walk(value any) any {
	switch value := value.(type) {
	case string:
		return maskCredentials(value, m.number)
	case []any:
		m.list(value)
	case map[string]any:
		// A ConfigMap may hold Helm's values, or its record.
		if kind := value["kind"]; kind == "Secret" || kind == "ConfigMap" {
			delete(value, "data")
			delete(value, "stringData")
			delete(value, "binaryData")
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = m.field(value, key, value[key])
		}
	}
	return value
}

// list masks the items of a list. In a command's arguments, a secret flag's value is the next item or follows "=".
func (m Masker) list(items []any) {
	previous := ""
	for i, item := range items {
		argument, _ := item.(string)
		name, value, _ := strings.Cut(argument, "=")
		switch {
		case isSecretFlag(previous) && !isPlain(argument) && !strings.HasPrefix(argument, "--"):
			items[i] = m.number(previous, argument)
		case (isSecretFlag(name) || strings.HasPrefix(previous, "--set")) && !isPlain(value):
			items[i] = name + "=" + m.number(name, value)
		default:
			items[i] = m.walk(item)
		}
		previous = argument
	}
}

func isSecretFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && !strings.ContainsAny(argument, "= ") && isSecretName(argument)
}

func (m Masker) field(parent map[string]any, key string, value any) any {
	name, isNamed := parent["name"].(string)
	_, isList := value.([]any) // A selector's expression has a list named values, which is no secret.
	text, _ := value.(string)
	switch {
	case key == "labels", key == "matchLabels":
		return value
	case key == "value" && isNamed: // An env variable, a Helm parameter, a probe's header.
		return m.replace(name, value)
	case valuesField.MatchString(key) && !isList, key == "manifests":
		return m.replace(key, value)
	case envField.MatchString(key):
		return m.env(value)
	case !isPlain(text) && isSecretName(key):
		return m.number(key, text)
	case key == "annotations":
		return m.annotations(value)
	default:
		return m.walk(value)
	}
}

// env masks environment variables: a list of names and values, or the forms {NAME: value} and [NAME=value].
func (m Masker) env(variables any) any {
	switch variables := variables.(type) {
	case map[string]any:
		for name, value := range variables {
			variables[name] = m.replace(name, value)
		}
	case []any:
		for i, variable := range variables {
			line, _ := variable.(string)
			if name, value, isAssignment := strings.Cut(line, "="); isAssignment {
				variables[i] = name + "=" + m.number(name, value)
			} else {
				variables[i] = m.walk(variable)
			}
		}
	}
	return variables // Plain text, as in environment: staging, is no variable.
}

func (m Masker) annotations(value any) any {
	annotations, isMap := value.(map[string]any)
	if !isMap {
		return m.walk(value)
	}
	for key, annotation := range annotations {
		content, _ := annotation.(string)
		switch {
		case strings.HasPrefix(key, "kwait/"):
		case strings.HasSuffix(key, "/last-applied-configuration"):
			delete(annotations, key)
		case copyAnnotation.MatchString(key), len(content) > maxAnnotation, strings.ContainsAny(content, "{\n"):
			annotations[key] = m.replace(key, annotation)
		default:
			annotations[key] = m.field(nil, key, annotation)
		}
	}
	return annotations
}

// replace masks a whole value. A mapping stays a mapping, since a rule may read its fields.
func (m Masker) replace(name string, value any) any {
	if value == nil || value == "" {
		return value
	}
	encoded, _ := json.Marshal(value) // It came from JSON.
	number := m.number(name, string(encoded))
	if _, isMap := value.(map[string]any); isMap {
		return map[string]any{"masked": number}
	}
	return number
}

// number gives the mask for a value. It depends on the name too, so as not to show that a password equals another
// variable.
func (m Masker) number(name, value string) string {
	key := [2]string{name, value}
	if m[key] == "" {
		m[key] = "masked-" + strconv.Itoa(len(m)+1)
	}
	return m[key]
}
