package rulebook

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kwait/kwait/internal/expr"
	"github.com/kwait/kwait/internal/kinds"
)

// The keys of a rule. Users store them: add to them, but never rename or remove one.
const (
	keyAPIVersion       = "apiVersion"
	keyKind             = "kind"
	keyKinds            = "kinds"
	keyInProgress       = "inProgress"
	keyFailed           = "failed"
	keyCurrent          = "current"
	keyMessage          = "message"
	keyNoStatus         = "noStatus"
	keyIgnoreGeneration = "ignoreGeneration"

	keyFluxRules = "healthCheckExprs"
)

var (
	settingKeys = []string{keyCurrent, keyFailed, keyInProgress, keyMessage, keyNoStatus, keyIgnoreGeneration}
	ruleKeys    = append([]string{keyAPIVersion, keyKind, keyKinds}, settingKeys...)

	versionPattern = regexp.MustCompile(`^v\d+[a-z0-9]*$`)
	kindPattern    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
)

func (p *parser) rule(node *yaml.Node) error {
	fields, err := p.mapping(node, "a rule")
	if err != nil {
		return err
	}
	rule := &Rule{File: p.name, Line: node.Line, Comment: node.HeadComment, Project: p.project}
	for _, step := range []func(*Rule) error{
		func(*Rule) error { return p.checkKeys(fields) },
		func(r *Rule) error { return p.readGroup(r, fields) },
		func(r *Rule) error { return p.readKinds(r, fields) },
		func(r *Rule) error { return p.readSettings(r, fields) },
		func(r *Rule) error { return p.add(r, node) },
	} {
		if err := step(rule); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) checkKeys(fields fields) error {
	for _, key := range fields.names() {
		if slices.Contains(ruleKeys, key) {
			continue
		}
		if meant := closest(key, ruleKeys); meant != "" {
			return p.errorAt(fields.key(key), "unknown key %q; did you mean %q?", key, meant)
		}
		return p.errorAt(fields.key(key), "unknown key %.60q; a rule has %s", key, strings.Join(ruleKeys, ", "))
	}
	if !slices.ContainsFunc(settingKeys, func(key string) bool { return !isNull(fields.get(key)) }) && !fields.hasAny(keyCurrent, keyNoStatus) {
		return p.errorAt(fields.node, `the rule says nothing; add a "current" expression, or "noStatus: true"`)
	}
	return nil
}

func (p *parser) readGroup(rule *Rule, fields fields) error {
	node := fields.get(keyAPIVersion)
	if isNull(node) {
		return p.errorAt(fields.node, `the rule has no apiVersion; add one such as "example.com/v1"`)
	}
	rule.APIVersion = node.Value
	if versionPattern.MatchString(node.Value) {
		return nil
	}
	group, version, hasVersion := strings.Cut(node.Value, "/")
	if len(validation.IsDNS1123Subdomain(strings.TrimPrefix(group, "*."))) > 0 || (hasVersion && !kindPattern.MatchString(version)) {
		return p.errorAt(node, `apiVersion %.60q is not of the form "example.com/v1"`, node.Value)
	}
	rule.Group = group
	return nil
}

func (p *parser) readKinds(rule *Rule, fields fields) error {
	var names []*yaml.Node
	one, many := fields.get(keyKind), fields.get(keyKinds)
	switch {
	case one != nil && many != nil:
		return p.errorAt(fields.key(keyKinds), `give either "kind" or "kinds"`)
	case many != nil && (many.Kind != yaml.SequenceNode || len(many.Content) == 0):
		return p.errorAt(many, `"kinds" must be a list of kinds, such as [Database, Backup]`)
	case many != nil:
		names = many.Content
	case isNull(one):
	case one.Kind != yaml.ScalarNode:
		return p.errorAt(one, `"kind" takes one kind; use "kinds" for a list`)
	case one.Value != "":
		names = []*yaml.Node{one}
	}
	for _, name := range names {
		name = resolve(name)
		if !kindPattern.MatchString(name.Value) {
			return p.errorAt(name, `%.60q is not a kind, such as Database; leave "kind" out for every kind of the group`, name.Value)
		}
		if err := p.count(name); err != nil {
			return err
		}
		rule.Kinds = append(rule.Kinds, name.Value)
	}
	return nil
}

func (p *parser) readSettings(rule *Rule, fields fields) error {
	var errs [6]error
	rule.InProgress, errs[0] = p.expression(fields, keyInProgress)
	rule.Failed, errs[1] = p.expression(fields, keyFailed)
	rule.Current, errs[2] = p.expression(fields, keyCurrent)
	rule.Message, errs[3] = p.expression(fields, keyMessage)
	rule.NoStatus, errs[4] = p.flag(fields, keyNoStatus)
	rule.IgnoreGeneration, errs[5] = p.flag(fields, keyIgnoreGeneration)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if rule.Current == nil && kinds.IsBuiltInGroup(rule.Group) {
		return p.errorAt(fields.node, `a rule for a built-in kind replaces kwait's own, so it needs a "current" expression; to add a way to fail, use --fail-on`)
	}
	return nil
}

func (p *parser) expression(fields fields, key string) (*Expression, error) {
	node := fields.get(key)
	switch {
	case node == nil:
		return nil, nil
	case p.startsWithTag(node), node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		// YAML takes the negation for a tag and drops it.
		return nil, p.errorAt(node, `%s: put an expression that starts with "!" in quotes or in a block (">-")`, key)
	case node.Kind != yaml.ScalarNode:
		return nil, p.errorAt(node, `%s: expected a CEL expression; put it in quotes or in a block (">-")`, key)
	case (isNull(node) || node.Value == "") && key != keyCurrent:
		return nil, nil // as in Flux
	}
	if known := p.compiled[[2]string{key, node.Value}]; known != nil {
		return known, nil
	}
	expression := newExpression(key, node.Value)
	if p.project == "" {
		_, err := expression.Program()
		if fault, ok := errors.AsType[*expr.Error](err); ok {
			if key == keyMessage && !strings.ContainsAny(node.Value, `'"`) {
				fault.Message += `; a message is CEL too, so write fixed text as "'text'"`
			}
			return nil, p.errorAt(locate(p.text, node, fault.Line, fault.Column), "%s: %s", key, fault.Message)
		} else if err != nil {
			return nil, err
		}
	}
	if p.compiled == nil {
		p.compiled = map[[2]string]*Expression{}
	}
	p.compiled[[2]string{key, node.Value}] = expression
	return expression, nil
}

func (p *parser) flag(fields fields, key string) (bool, error) {
	var value bool
	if node := fields.get(key); node != nil && (isNull(node) || node.Decode(&value) != nil) {
		return false, p.errorAt(node, "%s: expected true or false, without quotes", key)
	}
	return value, nil
}

func (p *parser) add(rule *Rule, node *yaml.Node) error {
	for _, key := range rule.keys() {
		if earlier := p.index[key]; earlier == nil {
			p.index[key] = rule
		} else if !earlier.sameAs(rule) {
			return p.errorAt(node, "the rule at %s:%d is for the same kind and differs; keep one (a rule covers every version of its kind)", earlier.File, earlier.Line)
		}
	}
	p.sawRules = true
	p.rules = append(p.rules, rule)
	return nil
}
