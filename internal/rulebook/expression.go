package rulebook

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kwait/kwait/internal/expr"
)

// expression reads the CEL under a key, and gives nil if there is none. A fault is placed at its line and column.
func (p *parser) expression(fields mapping, key string) (*Expression, error) {
	node := fields.get(key)
	switch {
	case node == nil:
		return nil, nil
	case p.startsWithTag(node), node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		// YAML takes the negation for a tag and drops it.
		return nil, p.errorAt(node, `%s: put an expression that starts with "!" in quotes or in a block (">-")`, key)
	case node.Kind != yaml.ScalarNode:
		return nil, p.errorAt(node, `%s: expected a CEL expression; put it in quotes or in a block (">-")`, key)
	case (isNull(node) || node.Value == "") && key != keyCurrent:
		return nil, nil // as in Flux
	}
	if known := p.compiled[[2]string{key, node.Value}]; known != nil {
		return known, nil
	}
	expression := newExpression(key, node.Value)
	if p.project == "" {
		_, err := expression.Program()
		if fault, ok := errors.AsType[*expr.Error](err); ok {
			if key == keyMessage && !strings.ContainsAny(node.Value, `'"`) {
				fault.Message += `; a message is CEL too, so write fixed text as "'text'"`
			}
			return nil, p.errorAt(locate(p.text, node, fault.Line, fault.Column), "%s: %s", key, fault.Message)
		} else if err != nil {
			return nil, err
		}
	}
	if p.compiled == nil {
		p.compiled = map[[2]string]*Expression{}
	}
	p.compiled[[2]string{key, node.Value}] = expression
	return expression, nil
}

var leadingTag = regexp.MustCompile(`^(&\S+\s+)?!([^!]|$)`)

// startsWithTag reads the text of the file, because the YAML library keeps no trace of a lone "!".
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
