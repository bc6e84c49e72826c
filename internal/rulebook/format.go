package rulebook

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Format writes rules as a file that Load reads.
func Format(rules []*Rule) (string, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, rule := range rules {
		list.Content = append(list.Content, rule.node())
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(list); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

func (r *Rule) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode, HeadComment: r.Comment}
	add := func(key string, value *yaml.Node) { node.Content = append(node.Content, textNode(key), value) }
	flag := func(key string, value bool) {
		add(key, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)})
	}
	add(keyAPIVersion, textNode(r.APIVersion))
	if len(r.Kinds) == 1 {
		add(keyKind, textNode(r.Kinds[0]))
	} else if len(r.Kinds) > 1 {
		kinds := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, kind := range r.Kinds {
			kinds.Content = append(kinds.Content, textNode(kind))
		}
		add(keyKinds, kinds)
	}
	if r.NoStatus || (len(r.Expressions()) == 0 && !r.IgnoreGeneration) {
		flag(keyNoStatus, r.NoStatus)
	}
	if r.IgnoreGeneration {
		flag(keyIgnoreGeneration, true)
	}
	for _, e := range r.Expressions() {
		value := textNode(e.Source)
		value.Style = yaml.LiteralStyle
		add(e.Key, value)
	}
	return node
}

func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}
