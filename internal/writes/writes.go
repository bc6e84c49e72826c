// Package writes reads an object's managedFields: who has written to it, when, and which fields each writer owns.
package writes

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Write is an entry of managedFields.
type Write struct {
	Manager, Subresource string
	// IsApply tells a server-side apply from an update or a patch.
	IsApply bool
	// Time is by the server's clock, and zero if the entry has none.
	Time metav1.Time

	// A typed object has the owned fields encoded, and an unstructured one decoded.
	encoded []byte
	decoded map[string]any
}

// Of gives the entries in their order.
func Of(object metav1.Object) []Write {
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose {
		return ofUnstructured(loose)
	}
	entries := object.GetManagedFields()
	writes := make([]Write, len(entries))
	for i, entry := range entries {
		w := &writes[i]
		w.Manager, w.Subresource, w.IsApply = entry.Manager, entry.Subresource, entry.Operation == "Apply"
		if entry.Time != nil {
			w.Time = *entry.Time
		}
		if entry.FieldsV1 != nil {
			w.encoded = entry.FieldsV1.GetRawBytes()
		}
	}
	return writes
}

// ofUnstructured does without GetManagedFields, which encodes the fields of each entry as JSON again.
func ofUnstructured(object *unstructured.Unstructured) []Write {
	metadata, _ := object.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	writes := make([]Write, len(entries))
	for i, item := range entries {
		w := &writes[i]
		entry, _ := item.(map[string]any)
		w.Manager, _ = entry["manager"].(string)
		w.Subresource, _ = entry["subresource"].(string)
		w.decoded, _ = entry["fieldsV1"].(map[string]any)
		w.IsApply = entry["operation"] == "Apply"
		if timestamp, hasTime := entry["time"].(string); hasTime {
			w.Time.Time, _ = time.Parse(time.RFC3339, timestamp) // A malformed time is no time.
		}
	}
	return writes
}

// OwnsSpec tells whether the writer owns any field of a spec. It decodes nothing.
func (w Write) OwnsSpec() bool {
	return w.decoded["f:spec"] != nil || bytes.Contains(w.encoded, []byte(`"f:spec"`))
}

// Fields gives the tree of the fields that the writer owns, with keys such as "f:spec". The caller must not change it.
func (w Write) Fields() map[string]any {
	fields := w.decoded
	if fields == nil {
		_ = json.Unmarshal(w.encoded, &fields) // A malformed entry owns nothing.
	}
	return fields
}
