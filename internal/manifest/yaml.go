package manifest

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

// parseYAML is the full parser.
func parseYAML(from document, keep shape) ([]node, error) {
	parsed, err := loadYAML(from.text)
	if err != nil {
		return nil, explainSyntaxError(from, err)
	}
	var roots []node
	for _, root := range parsed {
		if expandsTooFar(root) {
			return nil, errorAt(from.at(root.Line), "the aliases of this document expand too far (an alias bomb); write the repeated parts out")
		}
		roots = append(roots, convert(root, keep))
	}
	return roots, nil
}

// loadYAML reads to the end of the text, so nothing can hide behind the first
// document. Version 3 of the library accepts what kubectl does; 4 is stricter.
func loadYAML(text []byte) (roots []*yaml.Node, err error) {
	parser := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var parsed yaml.Node
		if err := parser.Decode(&parsed); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, parsed.Content...)
	}
}

func convert(from *yaml.Node, keep shape) node {
	converted := node{line: from.Line}
	from = dereference(from)
	switch from.Kind {
	case yaml.MappingNode:
		converted.kind, converted.children = mappingNode, convertFields(from, keep)
	case yaml.SequenceNode:
		converted.kind = sequenceNode
		for _, item := range from.Content {
			converted.children = append(converted.children, convert(item, keep))
		}
	default:
		converted.text = from.Value
		if isString(from) {
			converted.kind = stringNode
		}
	}
	return converted
}

func isString(scalar *yaml.Node) bool {
	if scalar.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, scalar.ShortTag())
	}
	return scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle|yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

func convertFields(mapping *yaml.Node, keep shape) []node {
	var fields []node
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := dereference(pair[0]), pair[1]
		if key.Value == "<<" && !isString(key) {
			if value = dereference(value); value.Kind == yaml.SequenceNode {
				merged = append(merged, value.Content...)
			} else {
				merged = append(merged, value)
			}
		} else if inner, kept := keep.field(key.Value); kept {
			field := convert(value, inner)
			field.key, field.line = key.Value, pair[0].Line
			fields = append(fields, field)
		}
	}
	if len(merged) == 0 {
		return fields
	}

	// A mapping's own keys come first, then those of each merged one in turn.
	taken := map[string]bool{}
	for _, field := range fields {
		taken[field.key] = true
	}
	for _, base := range merged {
		if base = dereference(base); base.Kind != yaml.MappingNode {
			continue
		}
		for _, field := range slices.Backward(convertFields(base, keep)) {
			if !taken[field.key] {
				taken[field.key] = true
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func dereference(from *yaml.Node) *yaml.Node {
	if from.Kind == yaml.AliasNode && from.Alias != nil {
		return from.Alias
	}
	return from
}

// expandsTooFar measures, without expanding them, what aliases would add.
func expandsTooFar(root *yaml.Node) bool {
	const (
		alwaysAllowed = 10_000
		maxGrowth     = 100
		maxAdded      = 1_000_000
		endless       = 1 << 29
	)
	written := 0
	anchored := map[*yaml.Node]int{}
	var measure func(*yaml.Node) int
	measure = func(next *yaml.Node) int {
		written++
		if next.Kind == yaml.AliasNode {
			if size, complete := anchored[next.Alias]; complete {
				return size
			}
			return endless // The alias is inside its own anchor.
		}
		size := 1
		for _, child := range next.Content {
			size = min(size+measure(child), endless)
		}
		if next.Anchor != "" {
			anchored[next] = size
		}
		return size
	}
	expanded := measure(root)
	return expanded-written > alwaysAllowed+maxGrowth*min(written, maxAdded/maxGrowth)
}
