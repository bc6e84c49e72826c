package revision

import (
	"encoding/base64"
	"reflect"
	"strconv"

	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// node is a part of a typed or unstructured object, seen as it would be in
// JSON. Reading a typed object in place costs far less than converting it.
// The zero node is absent.
type node struct{ value reflect.Value }

func nodeOf(content any) node { return newNode(reflect.ValueOf(content)) }

func newNode(v reflect.Value) node {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return node{v}
	}
	// Quantities, times and the like are structs that are written as scalars.
	if entry := value.TypeReflectEntryOf(v.Type()); entry.CanConvertToUnstructured() {
		converted, _ := entry.ToUnstructured(v) // What cannot be written is absent.
		return node{reflect.ValueOf(converted)}
	}
	return node{v}
}

func (n node) isAbsent() bool { return !n.value.IsValid() }

func (n node) isList() bool {
	return n.value.Kind() == reflect.Slice && n.value.Type().Elem().Kind() != reflect.Uint8
}

func (n node) isScalar() bool {
	kind := n.value.Kind()
	return !n.isAbsent() && kind != reflect.Struct && kind != reflect.Map && !n.isList()
}

// field gives a field or the entry of a map. known is false if the Go type has
// no such field: the server may be newer than it, or only metadata was read.
func (n node) field(key string) (child node, known bool) {
	switch n.value.Kind() {
	case reflect.Struct:
		entry := value.TypeReflectEntryOf(n.value.Type()).Fields()[key]
		if entry == nil {
			return node{}, false
		}
		return newNode(entry.GetFrom(n.value)), true
	case reflect.Map:
		if fields, ok := n.value.Interface().(map[string]any); ok {
			return nodeOf(fields[key]), true
		}
		return newNode(n.value.MapIndex(reflect.ValueOf(key).Convert(n.value.Type().Key()))), true
	default:
		return node{}, true
	}
}

// get gives the field at a path of keys, which is absent if any of them is.
func (n node) get(path ...string) node {
	for _, key := range path {
		n, _ = n.field(key)
	}
	return n
}

func (n node) items() []node {
	if !n.isList() {
		return nil
	}
	items := make([]node, n.value.Len())
	for i := range items {
		items[i] = newNode(n.value.Index(i))
	}
	return items
}

// text gives a scalar as text, so that 80 equals "80". Anything else gives "".
func (n node) text() string {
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
