package rulebook

import (
	"maps"
	"slices"
	"strings"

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
