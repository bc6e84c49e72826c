// Package jsonview reads a typed or an unstructured object by the names that its fields have in JSON. Reading a typed
// object in place costs far less than converting it.
package jsonview

import (
	"encoding/base64"
	"reflect"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Value is a part of an object. The zero Value is absent.
type Value struct{ value reflect.Value }

// Of takes an object, or any part of one.
func Of(content any) Value {
	if loose, isLoose := content.(runtime.Unstructured); isLoose {
		content = loose.UnstructuredContent()
	}
	return newValue(reflect.ValueOf(content))
}

func newValue(v reflect.Value) Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return Value{v}
	}
	// Quantities, times and the like are structs that are written as scalars.
	if entry := value.TypeReflectEntryOf(v.Type()); entry.CanConvertToUnstructured() {
		converted, _ := entry.ToUnstructured(v) // What cannot be written is absent.
		return Value{reflect.ValueOf(converted)}
	}
	return Value{v}
}

// IsAbsent holds for a field that is missing or null.
func (n Value) IsAbsent() bool { return !n.value.IsValid() }

func (n Value) isList() bool {
	return n.value.Kind() == reflect.Slice && n.value.Type().Elem().Kind() != reflect.Uint8
}

// IsScalar holds for text, a number or a boolean.
func (n Value) IsScalar() bool {
	kind := n.value.Kind()
	return !n.IsAbsent() && kind != reflect.Struct && kind != reflect.Map && !n.isList()
}

// Field gives a field or the entry of a map. known is false if the Go type has
// no such field: the server may be newer than it, or only metadata was read.
func (n Value) Field(key string) (child Value, known bool) {
	switch n.value.Kind() {
	case reflect.Struct:
		entry := value.TypeReflectEntryOf(n.value.Type()).Fields()[key]
		if entry == nil {
			return Value{}, false
		}
		return newValue(entry.GetFrom(n.value)), true
	case reflect.Map:
		if fields, ok := n.value.Interface().(map[string]any); ok {
			return newValue(reflect.ValueOf(fields[key])), true
		}
		return newValue(n.value.MapIndex(reflect.ValueOf(key).Convert(n.value.Type().Key()))), true
	default:
		return Value{}, true
	}
}

// Get gives the field at a path of keys, which is absent if any of them is.
func (n Value) Get(path ...string) Value {
	for _, key := range path {
		n, _ = n.Field(key)
	}
	return n
}

// Items gives the items of a list, and none for any other value.
func (n Value) Items() []Value {
	if !n.isList() {
		return nil
	}
	items := make([]Value, n.value.Len())
	for i := range items {
		items[i] = newValue(n.value.Index(i))
	}
	return items
}

// IsString tells text from a number or a boolean.
func (n Value) IsString() bool { return n.value.Kind() == reflect.String }

// Interface gives the Go value, which for a struct is a pointer to it, or nil if it is absent.
func (n Value) Interface() any {
	switch {
	case n.IsAbsent():
		return nil
	case n.value.Kind() == reflect.Struct && n.value.CanAddr():
		return n.value.Addr().Interface()
	default:
		return n.value.Interface()
	}
}

// Text gives a scalar as text, so that 80 equals "80". Anything else gives "".
func (n Value) Text() string {
	switch v := n.value; {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	case v.Kind() == reflect.Slice && !n.isList():
		return base64.StdEncoding.EncodeToString(v.Bytes())
	default:
		return ""
	}
}
