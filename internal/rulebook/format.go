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
	addKey(node, keyAPIVersion, textNode(r.APIVersion))
	if len(r.Kinds) == 1 {
		addKey(node, keyKind, textNode(r.Kinds[0]))
	} else if len(r.Kinds) > 1 {
		addKey(node, keyKinds, listNode(r.Kinds))
	}
	if r.Checked != "" {
		addKey(node, keyChecked, textNode(r.Checked))
	}
	if r.NoStatus || (len(r.Expressions()) == 0 && !r.IgnoreGeneration) {
		addKey(node, keyNoStatus, boolNode(r.NoStatus))
	}
	if r.IgnoreGeneration {
		addKey(node, keyIgnoreGeneration, boolNode(true))
	}
	if r.ChecksGeneration {
		addKey(node, keyChecksGeneration, boolNode(true))
	}
	addExpressions(node, r.Expressions())
	if r.HasPods() {
		pods := &yaml.Node{Kind: yaml.MappingNode}
		addExpressions(pods, r.Pods.all())
		addKey(node, keyPods, pods)
	}
	if len(r.ExplainedBy) > 0 {
		var names []string
		for _, kind := range r.ExplainedBy {
			names = append(names, kind.String())
		}
		addKey(node, keyExplainedBy, listNode(names))
	}
	return node
}

func addKey(parent *yaml.Node, key string, value *yaml.Node) {
	parent.Content = append(parent.Content, textNode(key), value)
}

func addExpressions(parent *yaml.Node, expressions []*Expression) {
	for _, e := range expressions {
		value := textNode(e.Source)
		value.Style = yaml.LiteralStyle
		addKey(parent, e.Key, value)
	}
}

func listNode(values []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, value := range values {
		list.Content = append(list.Content, textNode(value))
	}
	return list
}

func boolNode(value bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
}

func textNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}
