package rulebook

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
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
	keyStale            = "stale"
	keyRetrying         = "retrying"
	keyChecksGeneration = "checksGeneration"
	keyExplainedBy      = "explainedBy"
	keyChecked          = "checked"
	keyPods             = "pods"

	// These are under "pods".
	keyLabels         = "labels"
	keyRevisionLabels = "revisionLabels"
	keyImage          = "image"
	keyReplicas       = "replicas"

	keyFluxRules = "healthCheckExprs"
)

var (
	settingKeys = []string{
		keyCurrent, keyFailed, keyRetrying, keyInProgress, keyStale, keyMessage,
		keyNoStatus, keyIgnoreGeneration, keyChecksGeneration, keyPods, keyExplainedBy,
	}
	ruleKeys = slices.Concat([]string{keyAPIVersion, keyKind, keyKinds}, settingKeys, []string{keyChecked})
	podKeys  = []string{keyLabels, keyRevisionLabels, keyImage, keyReplicas}

	versionPattern = regexp.MustCompile(`^v\d+[a-z0-9]*$`)
	kindPattern    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
)

func (p *parser) rule(node *yaml.Node) error {
	fields, err := p.mapping(node, "a rule")
	if err != nil {
		return err
	}
	rule := &Rule{File: p.name, Line: node.Line, Comment: node.HeadComment, Project: p.project}
	if err := p.checkKeys(fields, ruleKeys, "a rule"); err != nil {
		return err
	}
	hasSetting := slices.ContainsFunc(settingKeys, func(key string) bool { return !isNull(fields.get(key)) })
	if !hasSetting && !fields.hasAny(keyCurrent, keyNoStatus) {
		return p.errorAt(node, `the rule says nothing; add a "current" expression, or "noStatus: true"`)
	}
	for _, read := range []func(*Rule, mapping) error{
		p.readGroup, p.readKinds, p.readSettings, p.readPods, p.readExplainedBy, p.readChecked,
	} {
		if err := read(rule, fields); err != nil {
			return err
		}
	}
	return p.add(rule, node)
}

func (p *parser) checkKeys(fields mapping, known []string, owner string) error {
	for _, key := range fields.names() {
		if slices.Contains(known, key) {
			continue
		}
		if meant := text.Closest(known, key); meant != "" {
			return p.errorAt(fields.key(key), "unknown key %q; %s", key, text.DidYouMean(meant))
		}
		return p.errorAt(fields.key(key), "unknown key %.60q; %s has %s", key, owner, strings.Join(known, ", "))
	}
	return nil
}

func (p *parser) readGroup(rule *Rule, fields mapping) error {
	node := fields.get(keyAPIVersion)
	if isNull(node) {
		return p.errorAt(fields.node, `the rule has no apiVersion; add one such as "example.com/v1"`)
	}
	rule.APIVersion = node.Value
	if versionPattern.MatchString(node.Value) {
		return nil
	}
	group, version, hasVersion := strings.Cut(node.Value, "/")
	if !isGroup(strings.TrimPrefix(group, "*.")) || (hasVersion && !kindPattern.MatchString(version)) {
		return p.errorAt(node, `apiVersion %.60q is not of the form "example.com/v1"`, node.Value)
	}
	rule.Group = group
	return nil
}

func isGroup(name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0
}

func (p *parser) readKinds(rule *Rule, fields mapping) error {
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
			return p.errorAt(name, `%.60q is not a kind, such as Database; `+
				`leave "kind" out for every kind of the group`, name.Value)
		}
		if err := p.count(name); err != nil {
			return err
		}
		rule.Kinds = append(rule.Kinds, name.Value)
	}
	return nil
}

func (p *parser) readSettings(rule *Rule, fields mapping) error {
	var errs [9]error
	rule.InProgress, errs[0] = p.expression(fields, keyInProgress)
	rule.Failed, errs[1] = p.expression(fields, keyFailed)
	rule.Current, errs[2] = p.expression(fields, keyCurrent)
	rule.Message, errs[3] = p.expression(fields, keyMessage)
	rule.NoStatus, errs[4] = p.flag(fields, keyNoStatus)
	rule.IgnoreGeneration, errs[5] = p.flag(fields, keyIgnoreGeneration)
	rule.Stale, errs[6] = p.expression(fields, keyStale)
	rule.Retrying, errs[7] = p.expression(fields, keyRetrying)
	rule.ChecksGeneration, errs[8] = p.flag(fields, keyChecksGeneration)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if rule.Current == nil && kinds.IsBuiltInGroup(rule.Group) {
		return p.errorAt(fields.node, `a rule for a built-in kind replaces kwait's own, `+
			`so it needs a "current" expression; to add a way to fail, use --fail-on`)
	}
	return nil
}

func (p *parser) readPods(rule *Rule, fields mapping) error {
	node := fields.get(keyPods)
	if isNull(node) {
		return nil
	}
	if kinds.IsBuiltInGroup(rule.Group) {
		return p.errorAt(fields.key(keyPods), `"pods" is for custom kinds; kwait knows the pods of the built-in ones`)
	}
	pods, err := p.mapping(node, `"labels" and other keys under "pods"`)
	if err != nil {
		return err
	}
	if err := p.checkKeys(pods, podKeys, `"pods"`); err != nil {
		return err
	}
	var errs [4]error
	rule.Pods.Labels, errs[0] = p.expression(pods, keyLabels)
	rule.Pods.RevisionLabels, errs[1] = p.expression(pods, keyRevisionLabels)
	rule.Pods.Image, errs[2] = p.expression(pods, keyImage)
	rule.Pods.Replicas, errs[3] = p.expression(pods, keyReplicas)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if rule.Pods.Labels == nil {
		return p.errorAt(node, `"pods" needs "labels", such as "labels: spec.selector.matchLabels"`)
	}
	return nil
}

func (p *parser) readExplainedBy(rule *Rule, fields mapping) error {
	const example = "Order.acme.cert-manager.io"
	list := fields.get(keyExplainedBy)
	if isNull(list) {
		return nil
	}
	if list.Kind != yaml.SequenceNode {
		return p.errorAt(list, `"explainedBy" must be a list of kinds with their groups, such as [%s]`, example)
	}
	for _, item := range list.Content {
		item = resolve(item)
		kind := schema.ParseGroupKind(item.Value)
		if !kindPattern.MatchString(kind.Kind) || !isGroup(kind.Group) {
			return p.errorAt(item, "%.60q is not a kind with its group, such as %s", item.Value, example)
		}
		if err := p.count(item); err != nil {
			return err
		}
		rule.ExplainedBy = append(rule.ExplainedBy, kind)
	}
	return nil
}

func (p *parser) readChecked(rule *Rule, fields mapping) error {
	node := fields.get(keyChecked)
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.ScalarNode {
		return p.errorAt(node, `"checked" takes a version, such as v1.2.0`)
	}
	rule.Checked = node.Value
	return nil
}

func (p *parser) flag(fields mapping, key string) (bool, error) {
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
			return p.errorAt(node, "the rule at %s:%d is for the same kind and differs; "+
				"keep one (a rule covers every version of its kind)", earlier.File, earlier.Line)
		}
	}
	p.sawRules = true
	p.rules = append(p.rules, rule)
	return nil
}
