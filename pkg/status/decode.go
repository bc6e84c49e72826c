package status

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// decode gives the object as a T. If it is not one already, only its status,
// the given fields and what rules read of the metadata are converted. That is
// quicker, serves every version of a kind, and overlooks faults elsewhere.
func decode[T any](object runtime.Object, fields ...string) (*T, error) {
	if typed, ok := any(object).(*T); ok {
		return typed, nil
	}
	content, err := contentOf(object)
	if err != nil {
		return nil, err
	}
	paths := append([]string{"status", "metadata.generation", "metadata.deletionTimestamp"}, fields...)
	part, err := pick(content, paths...)
	if err != nil {
		return nil, err
	}
	if metadata, ok := part["metadata"].(map[string]any); ok {
		copyMarkers(content, metadata)
	}
	typed := new(T)
	return typed, convert(part, typed)
}

// copyMarkers copies the few labels and annotations that rules read. The others
// can be large, as the last applied configuration is.
func copyMarkers(content, metadata map[string]any) {
	for _, field := range []string{"labels", "annotations"} {
		markers := map[string]any{}
		for _, key := range append([]string{kueueQueue, selectedNode, autoscalerConditions}, caInjectionKeys...) {
			if value, found, _ := unstructured.NestedFieldNoCopy(content, "metadata", field, key); found {
				markers[key] = fmt.Sprint(value)
			}
		}
		metadata[field] = markers
	}
}

// metadataOf gives the metadata that every kind is judged on. The getters of an
// unstructured object would read a malformed deletionTimestamp as none.
func metadataOf(object runtime.Object) (metav1.Object, error) {
	if loose, ok := object.(runtime.Unstructured); ok {
		part, err := pick(loose.UnstructuredContent(),
			"metadata.uid", "metadata.generation", "metadata.deletionTimestamp", "metadata.finalizers")
		if err != nil {
			return nil, err
		}
		typed := &metav1.PartialObjectMetadata{}
		return typed, convert(part, typed)
	}
	if meta, ok := object.(metav1.Object); ok {
		return meta, nil
	}
	return nil, errors.New("it has no metadata")
}

func contentOf(object runtime.Object) (map[string]any, error) {
	if loose, ok := object.(runtime.Unstructured); ok {
		return loose.UnstructuredContent(), nil
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(object)
}

// pick copies the fields at the given dotted paths into a new object.
func pick(content map[string]any, paths ...string) (map[string]any, error) {
	part := map[string]any{}
	for _, path := range paths {
		from, to := content, part
		keys := strings.Split(path, ".")
		for i, key := range keys {
			value := from[key]
			if value == nil {
				break
			}
			if i == len(keys)-1 {
				to[key] = tidy(key, value)
				break
			}
			var ok bool
			if from, ok = value.(map[string]any); !ok {
				return nil, fmt.Errorf("%s is not a map", strings.Join(keys[:i+1], "."))
			}
			next, ok := to[key].(map[string]any)
			if !ok {
				next = map[string]any{}
				to[key] = next
			}
			to = next
		}
	}
	return part, nil
}

// tidy copies a value, and mends two mistakes of quoting in a saved file: a counter in quotes, and a condition's True
// or False without them.
func tidy(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		if key == "matchLabels" { // A label may have the name of a counter, and its value must stay a string.
			return value
		}
		copied := make(map[string]any, len(value))
		for key, field := range value {
			copied[key] = tidy(key, field)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = tidy("", item)
		}
		return copied
	case string:
		if isCounter(key) {
			if number, err := strconv.ParseInt(value, 10, 64); err == nil {
				return number
			}
		}
	case bool:
		if key == "status" && value {
			return metav1.ConditionTrue
		}
		if key == "status" {
			return metav1.ConditionFalse
		}
	}
	return value
}

func isCounter(key string) bool {
	switch key {
	case "generation", "observedGeneration", "replicas", "partition", "completions", "parallelism",
		"active", "succeeded", "failed", "ttlSecondsAfterFinished":
		return true
	}
	return strings.HasSuffix(key, "Replicas") || strings.HasSuffix(key, "NumberScheduled") ||
		strings.HasPrefix(key, "number")
}

// convert fills typed by way of JSON. The converter of package runtime would not name the field in an error, and would
// let an integer wrap around.
func convert(part map[string]any, typed any) error {
	encoded, err := json.Marshal(part)
	if err != nil {
		return err
	}
	err = json.Unmarshal(encoded, typed)
	if wrong, ok := errors.AsType[*stdjson.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s holds an unexpected %s", wrong.Field, wrong.Value)
	}
	return err
}
