package decode

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

func parseYAML(from document) ([]node, error) {
	parsed, err := loadYAML(from.text)
	if err != nil {
		return nil, explainSyntaxError(from, err)
	}
	var roots []node
	for _, root := range parsed {
		if expandsTooFar(root) {
			return nil, errorAt(from.at(root.Line),
				"the aliases of this document expand too far (an alias bomb); write the repeated parts out")
		}
		expand(root)
		roots = append(roots, newNode(root))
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

// expand replaces aliases and merge keys in place. An anchor comes before its aliases, so it is expanded first.
func expand(value *yaml.Node) {
	if value.Kind == yaml.AliasNode {
		line := value.Line
		*value = *value.Alias
		value.Line = line
		return
	}
	for _, child := range value.Content {
		expand(child)
	}
	if value.Kind == yaml.MappingNode && slices.ContainsFunc(value.Content, isMergeKey) {
		value.Content = mergeFields(value.Content)
	}
}

func isMergeKey(key *yaml.Node) bool {
	return key.Tag == "!!merge"
}

// mergeFields takes and gives keys and values in turn. A mapping's own keys win, then those of the first base.
func mergeFields(content []*yaml.Node) []*yaml.Node {
	var fields, bases []*yaml.Node
	taken := map[string]bool{}
	for pair := range slices.Chunk(content, 2) {
		switch key, value := pair[0], pair[1]; {
		case !isMergeKey(key):
			fields = append(fields, key, value)
			taken[key.Value] = true
		case value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		default:
			bases = append(bases, value)
		}
	}
	for _, base := range bases {
		if base.Kind != yaml.MappingNode {
			continue
		}
		// From the end, because the last of a repeated key counts.
		for i := len(base.Content) - 2; i >= 0; i -= 2 {
			if key := base.Content[i]; !taken[key.Value] {
				fields = append(fields, key, base.Content[i+1])
				taken[key.Value] = true
			}
		}
	}
	return fields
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
