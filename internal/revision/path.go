package revision

import (
	"cmp"
	"strconv"
	"strings"
)

// step leads to a field if it has a key, and otherwise to an item of a list.
type step struct {
	key   string
	index int
	// name is that of the item, if it has one.
	name string
}

// fieldPath leads from the top of an object to one of its fields.
type fieldPath []step

// String gives the form "spec.containers[app].ports[0].name".
func (p fieldPath) String() string {
	var text strings.Builder
	for _, s := range p {
		if s.key == "" {
			text.WriteString("[" + cmp.Or(s.name, strconv.Itoa(s.index)) + "]")
		} else {
			text.WriteString("." + s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// pathOf gives the path that has these keys.
func pathOf(keys ...string) fieldPath {
	path := make(fieldPath, len(keys))
	for i, key := range keys {
		path[i].key = key
	}
	return path
}

// startsWith tells whether the path starts with one in printed form. It compares whole steps, since a key may have
// dots: data.app is not above data.app.conf.
func (p fieldPath) startsWith(printed string) bool {
	for i := range p {
		if p[:i+1].String() == printed {
			return true
		}
	}
	return false
}

// below gives the rest of the path after those keys, or nil if it does not start with them.
func (p fieldPath) below(keys []string) fieldPath {
	if len(p) < len(keys) {
		return nil
	}
	for i, key := range keys {
		if p[i].key != key {
			return nil
		}
	}
	return p[len(keys):]
}

// keys gives the keys of the path, without the steps into lists.
func (p fieldPath) keys() []string {
	var keys []string
	for _, s := range p {
		if s.key != "" {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// last gives the last key, and the one before it.
func (p fieldPath) last() (parent, key string) {
	for _, s := range p {
		if s.key != "" {
			parent, key = key, s.key
		}
	}
	return parent, key
}
