package revision

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// tree is a value in the form in which a fingerprint holds it. It is read in place, since decoding JSON for each
// comparison would take longer than the comparison.
//
// A tree is a tag and a body. A scalar's body is its text, a list's is its items,
// and a map's is its keys and values in turn. Each of those parts has its length
// in front, so {"a": [1]} is "{1:a5:[2:=1".
type tree string

const (
	scalarTag = '='
	listTag   = '['
	mapTag    = '{'
)

func (t tree) is(tag byte) bool { return t != "" && t[0] == tag }

// text gives "" for anything but a scalar.
func (t tree) text() string {
	if !t.is(scalarTag) {
		return ""
	}
	return string(t[1:])
}

// cutPart takes the first part off a body. Malformed text has no parts.
func cutPart(body string) (part, rest string, ok bool) {
	digits, rest, _ := strings.Cut(body, ":")
	length, err := strconv.Atoi(digits)
	if err != nil || length < 0 || length > len(rest) {
		return "", "", false
	}
	return rest[:length], rest[length:], true
}

// endPart puts the length in front of what has been appended since start.
func endPart(buffer []byte, start int) []byte {
	var digits [20]byte
	return slices.Insert(buffer, start, append(strconv.AppendInt(digits[:0], int64(len(buffer)-start), 10), ':')...)
}

func (t tree) items() []tree {
	if !t.is(listTag) {
		return nil
	}
	var items []tree
	for body := string(t[1:]); body != ""; {
		var item string
		item, body, _ = cutPart(body)
		items = append(items, tree(item))
	}
	return items
}

func (t tree) fields() iter.Seq2[string, tree] {
	return func(yield func(string, tree) bool) {
		if !t.is(mapTag) {
			return
		}
		for body := string(t[1:]); body != ""; {
			key, rest, _ := cutPart(body)
			field, rest, ok := cutPart(rest)
			if !ok || !yield(key, tree(field)) {
				return
			}
			body = rest
		}
	}
}

// get gives the field at a path, or "".
func (t tree) get(path ...string) tree {
	if len(path) == 0 {
		return t
	}
	for key, field := range t.fields() {
		if key == path[0] {
			return field.get(path[1:]...)
		}
	}
	return ""
}

// content gives what an unstructured object would hold, with each scalar as a string.
func (t tree) content() any {
	switch {
	case t.is(mapTag):
		fields := map[string]any{}
		for key, field := range t.fields() {
			fields[key] = field.content()
		}
		return fields
	case t.is(listTag):
		var items []any
		for _, item := range t.items() {
			items = append(items, item.content())
		}
		return items
	default:
		return t.text()
	}
}
