package rbac

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// Account is a service account. The zero value is none.
type Account struct{ Namespace, Name string }

// unsafeText is what a terminal or a CI runner may act on: a runner obeys "##[" anywhere in a line.
var unsafeText = regexp.MustCompile(`##|[^\n -~]`)

// YAML writes each role under that name, followed by its binding if there is an account.
func YAML(roles []Role, name string, account Account) (string, error) {
	var out bytes.Buffer
	encoder := yamlv3.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, role := range roles {
		for _, object := range role.objects(name, account) {
			document, err := toNode(object, role.Rules)
			if err == nil {
				err = encoder.Encode(document)
			}
			if err != nil {
				return "", fmt.Errorf("writing the role %s: %w", name, err)
			}
		}
	}
	// style has put all unsafe text in double quotes, where YAML reads an escape as the original character.
	return unsafeText.ReplaceAllStringFunc(out.String(), escape), nil
}

// objects returns the role, and its binding if there is an account.
func (r Role) objects(name string, account Account) []runtime.Object {
	rules := make([]rbacv1.PolicyRule, len(r.Rules))
	for i, rule := range r.Rules {
		rules[i] = rbacv1.PolicyRule{
			APIGroups: []string{rule.Resource.Group}, Resources: []string{rule.Resource.Resource},
			ResourceNames: rule.Names, Verbs: rule.Verbs,
		}
	}
	meta := metav1.ObjectMeta{Name: name, Namespace: r.Namespace}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Name: name}

	var role, binding runtime.Object
	if r.Namespace == "" {
		ref.Kind = "ClusterRole"
		role = &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}
		binding = &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
	} else {
		ref.Kind = "Role"
		role = &rbacv1.Role{ObjectMeta: meta, Rules: rules}
		binding = &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
	}
	role.GetObjectKind().SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind(ref.Kind))
	binding.GetObjectKind().SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind(ref.Kind + "Binding"))
	if account == (Account{}) {
		return []runtime.Object{role}
	}
	return []runtime.Object{role, binding}
}

// toNode returns an object as kubectl would write it, with the purpose of each rule as a comment.
func toNode(object runtime.Object, rules []Rule) (*yamlv3.Node, error) {
	plain, err := yaml.Marshal(object)
	if err != nil {
		return nil, err
	}
	var document yamlv3.Node
	if err := yamlv3.Unmarshal(plain, &document); err != nil {
		return nil, err
	}
	style(&document)
	fields := document.Content[0].Content
	for i := 0; i < len(fields); i += 2 {
		if fields[i].Value == "rules" {
			addPurposes(fields[i+1].Content, rules)
		}
	}
	return &document, nil
}

func addPurposes(nodes []*yamlv3.Node, rules []Rule) {
	for i, rule := range rules {
		if rule.need != needed {
			nodes[i].HeadComment = rule.need.String() + ": " + rule.Purpose
		} else if i == 0 || rule.Purpose != rules[i-1].Purpose {
			nodes[i].HeadComment = "needed: " + rule.Purpose
		}
	}
}

// style puts each list of scalars on one line, and quotes the text that needs escapes.
func style(node *yamlv3.Node) {
	if node.Kind == yamlv3.SequenceNode && len(node.Content) > 0 && node.Content[0].Kind == yamlv3.ScalarNode {
		node.Style = yamlv3.FlowStyle
	}
	if unsafeText.MatchString(node.Value) || strings.Contains(node.Value, "\n") {
		node.Style = yamlv3.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		style(child)
	}
}

func escape(unsafe string) string {
	var escaped strings.Builder
	for _, r := range unsafe {
		fmt.Fprintf(&escaped, `\U%08X`, r)
	}
	return escaped.String()
}
