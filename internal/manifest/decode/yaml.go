package decode

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

func (d decoder) parseYAML() ([]node, error) {
	from := d.document
	parsed, err := loadYAML(from.text)
	if err != nil {
		return nil, explainSyntaxError(from, err)
	}
	var roots []node
	for _, root := range parsed {
		added, isTooMany := measureAliases(root)
		if d.batch.values += added; isTooMany {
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

// mergeFields takes and gives keys and values in turn. As in kubectl, a merge overrides the keys written before it, and
// of several mappings the first wins. A key that the mapping itself repeats stays repeated.
func mergeFields(content []*yaml.Node) []*yaml.Node {
	var reversed []*yaml.Node
	written, merged := map[string]bool{}, map[string]bool{}
	for i := len(content) - 2; i >= 0; i -= 2 {
		key, value := content[i], content[i+1]
		if !isMergeKey(key) {
			if name := newNode(key).key(); !merged[name] {
				written[name], reversed = true, append(reversed, value, key)
			}
			continue
		}
		bases := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			bases = value.Content
		}
		for _, base := range bases {
			for j := len(base.Content) - 2; j >= 0 && base.Kind == yaml.MappingNode; j -= 2 {
				if name := newNode(base.Content[j]).key(); !merged[name] && !written[name] {
					merged[name], reversed = true, append(reversed, base.Content[j+1], base.Content[j])
				}
			}
		}
	}
	slices.Reverse(reversed)
	return reversed
}

// measureAliases gives the values that aliases would add, without expanding them. A long text counts as several.
func measureAliases(root *yaml.Node) (added int, isTooMany bool) {
	const (
		alwaysAllowed = 10_000
		maxGrowth     = 100
		maxAdded      = 1_000_000
		endless       = 1 << 29
		bytesPerValue = 32
	)
	written := 0
	anchored := map[*yaml.Node]int{}
	var measure func(*yaml.Node) int
	measure = func(next *yaml.Node) int {
		size := 1 + len(next.Value)/bytesPerValue
		written += size
		if next.Kind == yaml.AliasNode {
			if size, complete := anchored[next.Alias]; complete {
				return size
			}
			return endless // The alias is inside its own anchor.
		}
		for _, child := range next.Content {
			size = min(size+measure(child), endless)
		}
		if next.Anchor != "" {
			anchored[next] = size
		}
		return size
	}
	expanded := measure(root)
	added = max(expanded-written, 0)
	return added, added > alwaysAllowed+maxGrowth*min(written, maxAdded/maxGrowth)
}
