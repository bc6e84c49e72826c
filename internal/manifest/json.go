package manifest

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonParser exists beside the YAML parser because it is much faster, and
// because YAML lacks some of JSON's escapes.
type jsonParser struct {
	text   []byte
	tokens *jsontext.Decoder
	// line is that of the byte at counted.
	line, counted int
}

func parseJSON(text []byte, keep shape) (node, error) {
	// Given a bytes.Buffer, the decoder reads in place.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	parser := jsonParser{text: text, tokens: tokens, line: 1}
	return parser.value(keep)
}

func (p *jsonParser) currentLine() int {
	offset := int(p.tokens.InputOffset())
	p.line += bytes.Count(p.text[p.counted:offset], []byte("\n"))
	p.counted = offset
	return p.line
}

func (p *jsonParser) value(keep shape) (node, error) {
	token, err := p.tokens.ReadToken()
	if err != nil {
		return node{}, err
	}
	parsed := node{line: p.currentLine()}
	switch token.Kind() {
	case '{':
		parsed.kind = mappingNode
		parsed.children, err = p.fields(keep)
	case '[':
		parsed.kind = sequenceNode
		parsed.children, err = p.items(keep)
	case '"':
		parsed.kind, parsed.text = stringNode, token.String()
	default:
		parsed.text = token.String()
	}
	return parsed, err
}

func (p *jsonParser) fields(keep shape) ([]node, error) {
	var fields []node
	for {
		token, err := p.tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		key, line := token.String(), p.currentLine()
		inner, kept := keep.field(key)
		if !kept {
			if _, err := p.tokens.ReadValue(); err != nil {
				return nil, err
			}
			continue
		}
		field, err := p.value(inner)
		if err != nil {
			return nil, err
		}
		field.key, field.line = key, line
		fields = append(fields, field)
	}
}

func (p *jsonParser) items(keep shape) ([]node, error) {
	var items []node
	for p.tokens.PeekKind() != ']' {
		item, err := p.value(keep)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := p.tokens.ReadToken()
	return items, err
}
