package redact

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/text"
)

// originalField holds the content that a redacted copy was made from. No object has a top-level field of this name.
const originalField = "kwait/original"

// Object redacts the messages in an object's status, and that of an Event. It never changes the object: if there is
// something to redact, which is rare, it gives a copy. All other fields stay, since they are compared with each other.
func Object[T runtime.Object](object T) T {
	switch typed := any(object).(type) {
	case *unstructured.Unstructured:
		if content := redactContent(typed.Object); content != nil {
			return any(&unstructured.Unstructured{Object: content}).(T)
		}
	case *corev1.Event:
		if message := Text(typed.Message); message != typed.Message {
			event := *typed
			event.Message = message
			return any(&event).(T)
		}
	default:
		if redactMessageFields(statusOf(object), false) {
			object = object.DeepCopyObject().(T)
			redactMessageFields(statusOf(object), true)
		}
	}
	return object
}

// Original gives the content of an unstructured object as it was before [Object], for a goal or a rule to test. Any
// text that is taken from it must go through [Text].
func Original(content map[string]any) map[string]any {
	if original, isCopy := content[originalField].(map[string]any); isCopy {
		return original
	}
	return content
}

// messageFields are the top-level fields that may hold messages. The last two are an Event's.
var messageFields = []string{"status", "message", "note"}

// redactContent gives nil if there is nothing to redact.
func redactContent(content map[string]any) (copied map[string]any) {
	for _, field := range messageFields {
		if redacted, changed := redactMessages(content[field], isMessageField(field)); changed {
			if copied == nil {
				copied = maps.Clone(content)
				copied[originalField] = content
			}
			copied[field] = redacted
		}
	}
	return copied
}

// messageWords are in the names of the fields that hold messages. They lack the first letter, which may be a capital.
var messageWords = []string{"essage", "rror", "Msg", "msg", "eason", "ailure", "escription", "etail", "arning"}

func isMessageField(name string) bool {
	return name == "note" || text.ContainsAny(name, messageWords...)
}

// redactMessages copies only the maps and lists on the way to a message that changes.
func redactMessages(value any, isMessage bool) (redacted any, changed bool) {
	switch value := value.(type) {
	case string:
		if !isMessage {
			return nil, false
		}
		if message := Text(value); message != value {
			return message, true
		}
	case []any:
		for i, item := range value {
			if item, isNew := redactMessages(item, isMessage); isNew {
				if !changed {
					redacted, changed = slices.Clone(value), true
				}
				redacted.([]any)[i] = item
			}
		}
	case map[string]any:
		for name, field := range value {
			if field, isNew := redactMessages(field, isMessage || isMessageField(name)); isNew {
				if !changed {
					redacted, changed = maps.Clone(value), true
				}
				redacted.(map[string]any)[name] = field
			}
		}
	}
	return redacted, changed
}

// statusOf gives the zero Value for a type that has no status.
func statusOf(object runtime.Object) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}

// redactMessageFields tells whether any field named Message in a built-in type has something to redact. It changes
// them only if write is set.
func redactMessageFields(value reflect.Value, write bool) (found bool) {
	switch value.Kind() {
	case reflect.Pointer:
		return redactMessageFields(value.Elem(), write)
	case reflect.Slice:
		for i := range value.Len() {
			found = redactMessageFields(value.Index(i), write) || found
		}
	case reflect.Struct:
		for i := range value.NumField() {
			switch field := value.Field(i); {
			case !field.CanSet():
			case field.Kind() != reflect.String:
				found = redactMessageFields(field, write) || found
			// Looking up a field's name is slow, and most strings are one word.
			case strings.ContainsAny(field.String(), " {=@") && value.Type().Field(i).Name == "Message":
				message := Text(field.String())
				found = found || message != field.String()
				if write {
					field.SetString(message)
				}
			}
		}
	}
	return found
}
