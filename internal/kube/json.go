package kube

import (
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// newJSONDecoder accepts what client-go's decoder does.
func newJSONDecoder(body io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// jsonObject is the content of an unstructured object. It decodes itself, since whole numbers must be int64.
type jsonObject map[string]any

// UnmarshalJSONFrom leaves the object nil for null.
func (o *jsonObject) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	value, err := readValue(tokens)
	fields, isObject := value.(map[string]any)
	if err == nil && value != nil && !isObject {
		return errors.New("it is not an object")
	}
	*o = fields
	return err
}

func readValue(tokens *jsontext.Decoder) (any, error) {
	token, err := tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readFields(tokens)
	case '[':
		return readItems(tokens)
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
			return integer, nil
		}
		return strconv.ParseFloat(text, 64)
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func readFields(tokens *jsontext.Decoder) (map[string]any, error) {
	fields := map[string]any{}
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		key := token.String() // The next read overwrites the token.
		if fields[key], err = readValue(tokens); err != nil {
			return nil, err
		}
	}
}

func readItems(tokens *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for tokens.PeekKind() != ']' {
		item, err := readValue(tokens)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := tokens.ReadToken()
	return items, err
}
