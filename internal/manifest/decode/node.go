package decode

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kwait/kwait/internal/revision"
)

// node is a value in the YAML library's tree, whose aliases and merge keys are already expanded.
// A mapping may repeat a key; the last one counts, as in kubectl.
type node struct {
	*yaml.Node
	// line is where a message about the value points: for a field, the line of its key.
	line int
}

// null stands for every absent field. Nothing changes it.
var null = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}

func newNode(from *yaml.Node) node {
	return node{Node: from, line: from.Line}
}

// fields gives nothing unless the node is a mapping.
func (n node) fields() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if n.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if !yield(key.Value, node{Node: value, line: key.Line}) {
				return
			}
		}
	}
}

// items gives nothing unless the node is a sequence.
func (n node) items() []node {
	if n.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]node, len(n.Content))
	for i, item := range n.Content {
		items[i] = newNode(item)
	}
	return items
}

func (n node) lookup(key string) (field node, found bool) {
	for name, value := range n.fields() {
		if name == key {
			field, found = value, true
		}
	}
	return field, found
}

func (n node) has(key string) bool {
	_, found := n.lookup(key)
	return found
}

// get gives null when there is no such key.
func (n node) get(key string) node {
	if field, found := n.lookup(key); found {
		return field
	}
	return node{Node: &null, line: n.line}
}

func (n node) isScalar() bool {
	return n.Kind == yaml.ScalarNode
}

func (n node) isNull() bool {
	return n.isScalar() && n.ShortTag() == "!!null"
}

// String gives a scalar as it was written, so that the name 007 stays 007.
func (n node) String() string {
	if n.isNull() {
		return ""
	}
	return n.Value
}

// value gives what kubectl would send, in the types of an unstructured object. The library's own
// decoding will not do: it refuses a repeated key, and follows YAML 1.2 where Kubernetes follows 1.1.
func (n node) value() any {
	switch n.Kind {
	case yaml.MappingNode:
		return n.object()
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = newNode(item).value()
		}
		return items
	}
	if boolean, isBoolean := n.boolean(); isBoolean {
		return boolean
	}
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!int", "!!float":
		return n.number()
	case "!!binary":
		var decoded string
		if n.Decode(&decoded) == nil {
			return string([]rune(decoded)) // As in JSON, each byte that is not UTF-8 becomes U+FFFD.
		}
	case finalBlockTag:
		return revision.FinalBlock(n.Value)
	}
	return n.Value
}

const finalBlockTag = "!kwait/final-block"

// markFinalBlock tags the last value of a document as a revision.FinalBlock, if it is a block scalar. Helm prints other
// white space there than it installs.
func (n node) markFinalBlock() {
	last := n.Node
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if last.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && last.Tag == "!!str" {
		last.Tag = finalBlockTag
	}
}

// object is the value of a mapping.
func (n node) object() map[string]any {
	object := make(map[string]any, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		object[newNode(n.Content[i]).key()] = newNode(n.Content[i+1]).value()
	}
	return object
}

// key gives the text that kubectl makes of a key: with no quotes, "on" becomes "true", and "1.10" becomes "1.1".
func (n node) key() string {
	if value, isBoolean := n.boolean(); isBoolean {
		return strconv.FormatBool(value)
	}
	var number float64
	switch tag := n.ShortTag(); {
	case tag == "!!int", tag == "!!binary":
		return fmt.Sprint(n.value())
	case tag == "!!float" && n.Decode(&number) == nil:
		text := strconv.FormatFloat(number, 'g', -1, 32)
		return cmp.Or(map[string]string{"+Inf": ".inf", "-Inf": "-.inf", "NaN": ".nan"}[text], text)
	default:
		return n.Value
	}
}

func (n node) boolean() (value, isBoolean bool) {
	if isPlain := n.Style == 0; !isPlain && n.Tag != "!!bool" {
		return false, false
	}
	switch n.Value {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// number gives an int64 or a float64, or the text of what JSON has no number for, such as .inf.
func (n node) number() any {
	var integer int64
	if n.ShortTag() == "!!int" && n.Decode(&integer) == nil {
		return integer
	}
	var number float64
	switch err := n.Decode(&number); {
	case err != nil || math.IsInf(number, 0) || math.IsNaN(number):
		return n.Value
	case number == math.Trunc(number) && math.Abs(number) < 1<<53:
		return int64(number) // On its way to the server as JSON, 3.0 becomes 3.
	default:
		return number
	}
}
