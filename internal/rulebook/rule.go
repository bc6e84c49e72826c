package rulebook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/expr"
)

// Rule says how to judge some kinds of one API group.
type Rule struct {
	// APIVersion is as written. Only its group is matched.
	APIVersion string
	// Group may start with "*." to stand for every group under a domain.
	Group string
	// Kinds is empty for every kind of the group.
	Kinds []string
	// Each expression is nil if the rule does not have it.
	Stale, InProgress, Failed, Retrying, Current, Message *Expression
	// NoStatus tells that objects of these kinds need no status to be ready.
	NoStatus         bool
	IgnoreGeneration bool
	// ChecksGeneration tells that the expressions notice any status from before a change of the spec.
	ChecksGeneration bool
	Pods             PodExpressions
	// ExplainedBy are kinds that these objects own, also indirectly, and whose status tells what is wrong.
	ExplainedBy []schema.GroupKind
	// Checked is the version of the operator whose source the rule was checked against, or empty.
	Checked string

	// File and Line are where the rule is written.
	File string
	Line int
	// Comment is the YAML comment above the rule.
	Comment string
	// Project is the name of a built-in rule's file, and empty for a user's rule.
	Project string
}

// Expression is one of a rule's CEL expressions.
type Expression struct {
	// Key is the rule's key for it, such as "current".
	Key    string
	Source string
	// Program compiles the source on its first call.
	Program func() (*expr.Program, error)
}

func newExpression(key, source string) *Expression {
	compile := expr.Compile
	switch key {
	case keyMessage, keyImage:
		compile = expr.CompileText
	case keyLabels, keyRevisionLabels:
		compile = expr.CompileLabels
	case keyReplicas:
		compile = expr.CompileInt
	}
	return &Expression{Key: key, Source: source, Program: sync.OnceValues(func() (*expr.Program, error) {
		return compile(source)
	})}
}

// Expressions gives the expressions that make the verdict and its message, in the order of evaluation.
func (r *Rule) Expressions() []*Expression {
	return present(r.Stale, r.InProgress, r.Failed, r.Retrying, r.Current, r.Message)
}

func (p PodExpressions) all() []*Expression {
	return present(p.Labels, p.RevisionLabels, p.Image, p.Replicas)
}

func present(expressions ...*Expression) []*Expression {
	return slices.DeleteFunc(expressions, func(e *Expression) bool { return e == nil })
}

// SettlesFreshness tells whether a verdict on the object needs no other sign that its status is for its present spec:
// the status has a generation, or the rule checks or waives one. The Rule may be nil.
func (r *Rule) SettlesFreshness(object map[string]any) bool {
	if r != nil && (r.ChecksGeneration || r.IgnoreGeneration) {
		return true
	}
	return convention.ReportsGeneration(object)
}

// MessageFor evaluates the rule's message. It gives "" if the rule has none, or the object lacks a field that it reads.
func (r *Rule) MessageFor(object map[string]any) (string, error) {
	message, _, err := evaluate(r, r.Message, object, (*expr.Program).Text)
	return message, err
}

// evaluate reports false for an expression that the rule lacks, or that reads a field which the object lacks.
func evaluate[T any](
	rule *Rule, expression *Expression, object map[string]any, as func(*expr.Program, map[string]any) (T, error),
) (value T, found bool, err error) {
	if expression == nil {
		return value, false, nil
	}
	program, err := expression.Program()
	if err == nil {
		value, err = as(program, object)
	}
	if err != nil && !errors.Is(err, expr.ErrMissing) {
		return value, false, rule.ErrorIn(expression, err)
	}
	return value, err == nil, nil
}

// ErrorIn adds to the error of an expression which rule and which key it comes from.
func (r *Rule) ErrorIn(expression *Expression, err error) error {
	return fmt.Errorf("cannot evaluate %q of the rule at %s:%d: %w", expression.Key, r.File, r.Line, err)
}

// keys gives the entries that the rule takes in an index.
func (r *Rule) keys() []schema.GroupKind {
	if len(r.Kinds) == 0 {
		return []schema.GroupKind{{Group: r.Group}}
	}
	keys := make([]schema.GroupKind, len(r.Kinds))
	for i, kind := range r.Kinds {
		keys[i] = schema.GroupKind{Group: r.Group, Kind: strings.ToLower(kind)}
	}
	return keys
}

// sameAs tells whether two rules give the same verdicts, spacing aside.
func (r *Rule) sameAs(other *Rule) bool {
	text := func(rule *Rule) string {
		var words []string
		for _, e := range slices.Concat(rule.Expressions(), rule.Pods.all()) {
			words = append(append(words, e.Key+":"), strings.Fields(e.Source)...)
		}
		return strings.Join(words, " ")
	}
	sameFlags := r.NoStatus == other.NoStatus && r.IgnoreGeneration == other.IgnoreGeneration &&
		r.ChecksGeneration == other.ChecksGeneration
	return sameFlags && slices.Equal(r.ExplainedBy, other.ExplainedBy) && text(r) == text(other)
}
