package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/resolver"
)

// Under a rule that lists names, each name needs its own watch. So a rule with more than maxNames covers the whole
// resource instead, unless that resource is Secrets.
const maxNames = 50

// Role is a role to print. With no namespace it is a ClusterRole.
type Role struct {
	Namespace string
	Rules     []Rule
}

// Rule is one rule of a role. With no names it covers all the objects of its resource.
type Rule struct {
	Resource     schema.GroupResource
	Names, Verbs []string
	need         need
	Purpose      string
}

// Roles returns the least roles for a wait, ordered by namespace.
func Roles(targets []Target, options resolver.Options) ([]Role, error) {
	rules := ruleSet{}
	for _, next := range targets {
		rights, err := rightsFor(next, options)
		if err != nil {
			return nil, err
		}
		for _, one := range rights {
			rules.add(one)
		}
	}
	for key, rule := range rules {
		slices.Sort(rule.Names)
		rule.Names = slices.Compact(rule.Names)
		if len(rule.Names) > maxNames && key.resource.String() != "secrets" {
			rule.Names = nil
		}
		rule.Verbs = verbsFor(key.resource, options)
	}

	var roles []Role
	for _, key := range slices.SortedFunc(maps.Keys(rules), compareKeys) {
		if rules.covered(key) {
			continue
		}
		if len(roles) == 0 || roles[len(roles)-1].Namespace != key.namespace {
			roles = append(roles, Role{Namespace: key.namespace})
		}
		role := &roles[len(roles)-1]
		role.Rules = append(role.Rules, *rules[key])
	}
	return roles, nil
}

// verbsFor returns the verbs that a wait uses on a resource. Only a subresource needs get, since a rule with
// resourceNames also allows a list or a watch of one such name.
func verbsFor(resource schema.GroupResource, options resolver.Options) []string {
	switch {
	case strings.Contains(resource.Resource, "/"):
		return []string{"get"}
	case options.PollInterval > 0:
		return []string{"list"}
	default:
		return []string{"list", "watch"}
	}
}

type ruleKey struct {
	namespace string
	resource  schema.GroupResource
	need      need
}

func compareKeys(a, b ruleKey) int {
	return cmp.Or(
		cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.need, b.need),
		cmp.Compare(a.resource.Group, b.resource.Group), cmp.Compare(a.resource.Resource, b.resource.Resource),
	)
}

type ruleSet map[ruleKey]*Rule

func (s ruleSet) add(one right) {
	key := ruleKey{namespace: one.namespace, resource: one.resource, need: one.need}
	rule := s[key]
	if rule != nil && rule.Names == nil {
		return
	}
	if rule == nil || one.name == "" {
		rule = &Rule{Resource: one.resource, need: one.need, Purpose: one.purpose}
		s[key] = rule
	}
	if one.name != "" {
		rule.Names = append(rule.Names, one.name)
	}
}

// covered reports whether another rule grants as much. The user may delete a rule that is optional or for diagnosis
// only, so such a rule does not stand in for one that a verdict needs.
func (s ruleSet) covered(key ruleKey) bool {
	for _, namespace := range []string{key.namespace, ""} {
		for _, n := range []need{key.need, needed} {
			wider := ruleKey{namespace: namespace, resource: key.resource, need: n}
			if rule := s[wider]; wider != key && rule != nil && rule.Names == nil {
				return true
			}
		}
	}
	return false
}
