package rulebook

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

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
	// InProgress, Failed, Current and Message are nil when the rule has none.
	InProgress, Failed, Current, Message *Expression
	// NoStatus tells that objects of these kinds need no status to be ready.
	NoStatus         bool
	IgnoreGeneration bool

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
	if key == keyMessage {
		compile = expr.CompileText
	}
	return &Expression{Key: key, Source: source, Program: sync.OnceValues(func() (*expr.Program, error) {
		return compile(source)
	})}
}

// Expressions gives those that the rule has, in the order of evaluation.
func (r *Rule) Expressions() []*Expression {
	var present []*Expression
	for _, e := range []*Expression{r.InProgress, r.Failed, r.Current, r.Message} {
		if e != nil {
			present = append(present, e)
		}
	}
	return present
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
		for _, e := range rule.Expressions() {
			words = append(append(words, e.Key+":"), strings.Fields(e.Source)...)
		}
		return strings.Join(words, " ")
	}
	return r.NoStatus == other.NoStatus && r.IgnoreGeneration == other.IgnoreGeneration && text(r) == text(other)
}
