package convention

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// These accessors treat a value of the wrong type as absent, since any JSON may turn up in a status.

func child(parent map[string]any, key string) map[string]any {
	value, _ := parent[key].(map[string]any)
	return value
}

func text(parent map[string]any, key string) string {
	value, _ := parent[key].(string)
	return value
}

func firstText(parent map[string]any, keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(text(parent, key)); value != "" {
			return value
		}
	}
	return ""
}

// entries gives the objects in a list.
func entries(value any) []map[string]any {
	list, _ := value.([]any)
	objects := make([]map[string]any, 0, len(list))
	for _, item := range list {
		if object, ok := item.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// members gives the objects in a list or a map, each with its place as "[0]" or ".name".
func members(value any) iter.Seq2[string, map[string]any] {
	return func(yield func(string, map[string]any) bool) {
		for i, entry := range entries(value) {
			if !yield("["+strconv.Itoa(i)+"]", entry) {
				return
			}
		}
		byName, _ := value.(map[string]any)
		for _, name := range keys(byName) {
			if entry := child(byName, name); entry != nil && !yield("."+name, entry) {
				return
			}
		}
	}
}

// number reads a whole number, which some operators write as a string.
func number(value any) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, true
	case int:
		return int64(value), true
	case int32:
		return int64(value), true
	case float64:
		return int64(value), value == math.Trunc(value) && math.Abs(value) < 1<<53
	case string:
		n, err := strconv.ParseInt(value, 10, 64)
		return n, err == nil
	default:
		return 0, false
	}
}

// truth reads a boolean, or the "True" and "False" that stand for one.
func truth(value any) (result, ok bool) {
	switch value := value.(type) {
	case bool:
		return value, true
	case string:
		return strings.EqualFold(value, "true"), strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
	default:
		return false, false
	}
}

// keys gives the keys in order, so that the same object always gives the same message.
func keys(object map[string]any) []string {
	return slices.Sorted(maps.Keys(object))
}
