package evaluate

import (
	"bytes"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// write is an entry of managedFields that has a time.
type write struct {
	manager, subresource string
	at                   metav1.Time
	ownsSpec             bool
}

func writesOf(object Object) []write {
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose {
		return writesOfUnstructured(loose)
	}
	var writes []write
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil {
			ownsSpec := entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`))
			writes = append(writes, write{entry.Manager, entry.Subresource, *entry.Time, ownsSpec})
		}
	}
	return writes
}

// writesOfUnstructured does without GetManagedFields, which encodes each list of fields as JSON again.
func writesOfUnstructured(object *unstructured.Unstructured) []write {
	metadata, _ := object.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	var writes []write
	for _, item := range entries {
		entry, _ := item.(map[string]any)
		timestamp, _ := entry["time"].(string)
		at, err := time.Parse(time.RFC3339, timestamp)
		if err != nil {
			continue
		}
		manager, _ := entry["manager"].(string)
		subresource, _ := entry["subresource"].(string)
		fields, _ := entry["fieldsV1"].(map[string]any)
		writes = append(writes, write{manager, subresource, metav1.NewTime(at), fields["f:spec"] != nil})
	}
	return writes
}
