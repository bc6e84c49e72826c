package decode

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// jsonReader builds the YAML library's tree from JSON tokens. The YAML parser is slower at JSON,
// and refuses some of its escapes.
type jsonReader struct {
	text   []byte
	tokens *jsontext.Decoder
	// line is the line of the byte at offset.
	line, offset int
}

func parseJSON(text []byte) (*yaml.Node, error) {
	// Given a bytes.Buffer, the decoder reads in place.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	reader := jsonReader{text: text, tokens: tokens, line: 1}
	return reader.readValue()
}

func (r *jsonReader) readValue() (*yaml.Node, error) {
	token, err := r.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	end := int(r.tokens.InputOffset())
	r.line += bytes.Count(r.text[r.offset:end], newline)
	r.offset = end

	value := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token.Kind() {
	case '{':
		value.Kind = yaml.MappingNode
		value.Content, err = r.readUntil('}')
	case '[':
		value.Kind = yaml.SequenceNode
		value.Content, err = r.readUntil(']')
	case '"':
		value.Value, value.Style = token.String(), yaml.DoubleQuotedStyle
	default:
		value.Value = token.String()
	}
	return value, err
}

// readUntil gives an array's items, or an object's keys and values in turn.
func (r *jsonReader) readUntil(closing jsontext.Kind) ([]*yaml.Node, error) {
	var content []*yaml.Node
	for r.tokens.PeekKind() != closing {
		value, err := r.readValue()
		if err != nil {
			return nil, err
		}
		content = append(content, value)
	}
	_, err := r.tokens.ReadToken()
	return content, err
}
