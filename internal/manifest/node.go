package manifest

import (
	"math"
	"strconv"
	"strings"
)

type nodeKind uint8

const (
	// plainNode is a scalar with no quotes, whose text decides its type. The zero node is null.
	plainNode nodeKind = iota
	stringNode
	mappingNode
	sequenceNode
)

// node is a value of a YAML or JSON document, with aliases and merge keys
// resolved. A mapping may repeat a key; the last one counts, as in kubectl.
type node struct {
	kind nodeKind
	// key is set in a mapping's children, and line is then that of the key.
	key      string
	line     int
	text     string
	children []node
}

// shape names the fields to keep. A nil shape keeps everything, and the items
// of a sequence have the shape of the sequence.
type shape map[string]shape

func (s shape) field(key string) (inner shape, kept bool) {
	if s == nil {
		return nil, true
	}
	inner, kept = s[key]
	return inner, kept
}

// targetShape is all that a target needs of an object.
var targetShape = func() shape {
	container := shape{"name": nil, "image": nil}
	template := shape{"spec": {"containers": container, "initContainers": container}}
	object := shape{
		"apiVersion": nil, "kind": nil, "type": nil, helmPulled: nil,
		"metadata": {"name": nil, "generateName": nil, "namespace": nil, "uid": nil, "generation": nil, "labels": nil, "annotations": nil},
		"spec": {
			"paused": nil, "suspend": nil, "ttlSecondsAfterFinished": nil,
			"containers": container, "initContainers": container,
			"template": template, "jobTemplate": {"spec": {"template": template}},
		},
	}
	object["items"] = object
	return object
}()

// lookup gives nil when there is no such key.
func (n node) lookup(key string) *node {
	if n.kind == mappingNode {
		for i := len(n.children) - 1; i >= 0; i-- {
			if n.children[i].key == key {
				return &n.children[i]
			}
		}
	}
	return nil
}

// get gives null when there is no such key.
func (n node) get(key string) node {
	if child := n.lookup(key); child != nil {
		return *child
	}
	return node{line: n.line}
}

func (n node) isScalar() bool {
	return n.kind == plainNode || n.kind == stringNode
}

func (n node) isNull() bool {
	if n.kind != plainNode {
		return false
	}
	switch n.text {
	case "", "~", "null", "Null", "NULL":
		return true
	}
	return false
}

// String gives a scalar as it was written, so that the name 007 stays 007.
func (n node) String() string {
	if n.isNull() {
		return ""
	}
	return n.text
}

// value gives what an unstructured object would hold.
func (n node) value() any {
	switch n.kind {
	case mappingNode:
		return n.fields()
	case sequenceNode:
		items := make([]any, len(n.children))
		for i, child := range n.children {
			items[i] = child.value()
		}
		return items
	case stringNode:
		return n.text
	default:
		return n.plainValue()
	}
}

func (n node) fields() map[string]any {
	fields := make(map[string]any, len(n.children))
	for _, child := range n.children {
		fields[child.key] = child.value()
	}
	return fields
}

// plainValue follows YAML 1.1, as Kubernetes does: yes is true, and 0644 is octal.
func (n node) plainValue() any {
	if n.isNull() {
		return nil
	}
	switch n.text {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false
	}
	if strings.IndexByte("+-.0123456789", n.text[0]) < 0 {
		return n.text
	}
	digits := strings.ReplaceAll(n.text, "_", "")
	if integer, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return integer
	}
	number, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil || strings.Trim(digits, "+-.0123456789eE") != "":
		return n.text
	case number == math.Trunc(number) && math.Abs(number) < 1<<53:
		return int64(number) // On its way to the server as JSON, 3.0 becomes 3.
	default:
		return number
	}
}
