package rulebook

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// mapping is a YAML mapping with its merge keys applied.
type mapping struct {
	node   *yaml.Node
	values map[string]yaml.Node
}

// maxKeys is far above any rule or spec. The YAML library compares every pair of keys.
const maxKeys = 200

func (p *parser) mapping(node *yaml.Node, expected string) (mapping, error) {
	if strings.HasPrefix(node.Value, "//") {
		return mapping{}, p.errorAt(node, `a comment starts with "#", not "//"`)
	}
	if node.Kind != yaml.MappingNode || len(node.Content) > 2*maxKeys {
		return mapping{}, p.errorAt(node, `expected %s; "kwait rules KIND" prints one to copy`, expected)
	}
	if err := p.count(node); err != nil {
		return mapping{}, err
	}
	result := mapping{node: node}
	if err := node.Decode(&result.values); err != nil {
		return mapping{}, p.syntaxError(err)
	}
	return result, nil
}

func (m mapping) names() []string {
	return slices.Sorted(maps.Keys(m.values))
}

func (m mapping) hasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return m.get(key) != nil })
}

// get gives nil for an absent key.
func (m mapping) get(key string) *yaml.Node {
	value, ok := m.values[key]
	if !ok {
		return nil
	}
	return resolve(&value)
}

// key gives the place of a key, or of its value if it was merged in.
func (m mapping) key(key string) *yaml.Node {
	for pair := range slices.Chunk(m.node.Content, 2) {
		if pair[0].Value == key {
			return pair[0]
		}
	}
	return m.get(key)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.ShortTag() == "!!null"
}

var leadingTag = regexp.MustCompile(`^(&\S+\s+)?!([^!]|$)`)

// startsWithTag looks at the text, because the library keeps no trace of a lone "!".
func (p *parser) startsWithTag(node *yaml.Node) bool {
	if p.lines == nil {
		p.lines = strings.Split(p.text, "\n")
	}
	if node.Line < 1 || node.Line > len(p.lines) {
		return false
	}
	column := 1
	for offset := range p.lines[node.Line-1] {
		if column == node.Column {
			return leadingTag.MatchString(p.lines[node.Line-1][offset:])
		}
		column++
	}
	return false
}

// closest gives the known word that this one is likely a misspelling of.
func closest(word string, known []string) string {
	best, bestDistance := "", 3
	for _, candidate := range known {
		if len(word) > 2*len(candidate) {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// locate turns a place in a scalar's value into its place in the file. Folding,
// indentation and quoting only add characters and change white space, so the
// value's other characters are found in the file in order.
func locate(text string, scalar *yaml.Node, line, column int) *yaml.Node {
	wanted := visibleUpTo(scalar.Value, line, column)
	startLine, startColumn := scalar.Line, scalar.Column
	switch {
	case scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		startLine, startColumn = startLine+1, 1
	case scalar.Anchor != "":
		startColumn += len("& ") + len(scalar.Anchor)
	case scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		startColumn++
	}
	for i, content := range strings.Split(text, "\n") {
		for j, r := range []rune(content) {
			started := i+1 > startLine || (i+1 == startLine && j+1 >= startColumn)
			if !started || len(wanted) == 0 || r != wanted[0] {
				continue
			}
			if wanted = wanted[1:]; len(wanted) == 0 {
				return &yaml.Node{Line: i + 1, Column: j + 1}
			}
		}
	}
	return scalar
}

// visibleUpTo gives the characters up to and including a place, without white space.
func visibleUpTo(value string, line, column int) []rune {
	var visible []rune
	for i, content := range strings.Split(value, "\n") {
		for j, r := range []rune(content) {
			if (i+1 < line || (i+1 == line && j < column)) && !unicode.IsSpace(r) {
				visible = append(visible, r)
			}
		}
	}
	return visible
}
