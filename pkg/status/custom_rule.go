package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/expr"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// ruleEvaluator applies one rule to one object.
type ruleEvaluator struct {
	object map[string]any
	rule   *rulebook.Rule
}

// computeByRule checks the generation, and then the rule's expressions. If none of them decides and the rule has no
// "current" expression, the conventions do.
func computeByRule(object map[string]any, rule *rulebook.Rule, options Options) (Verdict, error) {
	object = redact.Original(object)
	if rule.Project != "" && rule.Stale != nil {
		// Such a rule compares the spec with a copy in the status, and the patch that writes the copy drops nulls.
		object, _ = withoutNulls(object).(map[string]any)
	}
	if rule.Project != "" {
		// The catalogue's rules compare a condition's status with a string, but in a file typed by hand "status: True"
		// is a boolean.
		object = convention.WithTextStatuses(object)
	}
	e := ruleEvaluator{object: object, rule: rule}
	// A rule for a whole group cannot know which of its kinds are plain configuration.
	needsNoStatus := rule.NoStatus || (options.NoStatusSubresource && len(rule.Kinds) == 0 && rule.Current == nil)
	if needsNoStatus && !hasCustomStatus(object) {
		return e.exists(), nil
	}
	if stale := convention.StaleStatus(object); stale != "" && !rule.IgnoreGeneration {
		return e.verdict(InProgress, reason.Stale, stale), nil
	}
	if verdict, decided, err := e.evaluate(); decided || err != nil {
		return verdict, err
	}
	reading := convention.Read(object, convention.Options{IgnoreGeneration: rule.IgnoreGeneration})
	switch {
	case reading.State != convention.Unrecognised:
		verdict := conventionVerdict(reading)
		verdict.Message = cmp.Or(e.ruleMessage(), verdict.Message)
		return verdict, nil
	case needsNoStatus:
		return e.exists(), nil
	default:
		return e.verdict(InProgress, reason.NotReady, cmp.Or(e.ruleMessage(), noStatusMessage(object))), nil
	}
}

// withoutNulls copies a value, but for the entries of its maps that are null.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, field := range value {
			if field != nil {
				copied[key] = withoutNulls(field)
			}
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = withoutNulls(item)
		}
		return copied
	}
	return value
}

// check is an expression of a rule, and the verdict if it is true.
type check struct {
	expression *rulebook.Expression
	status     Status
	reason     string
	// needsFresh tells that the expression does not count while a condition that it names is stale.
	needsFresh bool
}

// checks keeps Flux's order of inProgress, failed and current.
func (e ruleEvaluator) checks() []check {
	return slices.DeleteFunc([]check{
		{e.rule.Stale, InProgress, reason.Stale, false},
		{e.rule.InProgress, InProgress, reason.NotReady, false},
		{e.rule.Failed, Failed, reason.Failed, true},
		{e.rule.Retrying, InProgress, reason.Retrying, true},
		{e.rule.Current, Current, reason.Ready, true},
	}, func(c check) bool { return c.expression == nil })
}

func (e ruleEvaluator) evaluate() (verdict Verdict, decided bool, err error) {
	var program *expr.Program
	var staleMessage string
	for _, c := range e.checks() {
		if program, err = c.expression.Program(); err != nil {
			return Verdict{}, false, fmt.Errorf("rule %s: %s: %w", e.name(), c.expression.Key, err)
		}
		isTrue, err := program.Bool(e.object)
		if err != nil {
			return e.cannotEvaluate(c.expression, program, err), true, nil
		}
		if !isTrue {
			continue
		}
		if c.needsFresh && !e.rule.IgnoreGeneration {
			if message := convention.StaleCondition(e.object, program.Mentions); message != "" {
				staleMessage = message
				continue
			}
		}
		return e.verdict(c.status, c.reason, e.checkMessage(c, program)), true, nil
	}
	switch {
	case e.rule.Current == nil:
		return Verdict{}, false, nil
	case staleMessage != "":
		return e.verdict(InProgress, reason.Stale, staleMessage), true, nil
	case !hasCustomStatus(e.object):
		return e.verdict(InProgress, reason.NotReady, noStatusMessage(e.object)), true, nil
	default:
		message := cmp.Or(e.describe(program, InProgress), `the "current" expression of its rule is not true yet`)
		return e.verdict(InProgress, reason.NotReady, message), true, nil
	}
}

func (e ruleEvaluator) checkMessage(c check, program *expr.Program) string {
	if c.reason == reason.Stale {
		// The operator's own message is about the earlier spec, so it is not shown.
		return cmp.Or(e.ruleMessage(), "its status is from before the last change of its spec")
	}
	return cmp.Or(e.describe(program, c.status), fmt.Sprintf("the %q expression of its rule is true", c.expression.Key))
}

// cannotEvaluate keeps waiting, as Flux does, since a field may yet be written.
// The error is in the message so that a misspelt field does not end in an unexplained timeout.
func (e ruleEvaluator) cannotEvaluate(expression *rulebook.Expression, program *expr.Program, err error) Verdict {
	missing := errors.Is(err, expr.ErrMissing)
	if missing && e.rule.Project != "" {
		// The catalogue spells its fields right, so the operator has yet to write this one.
		message := cmp.Or(e.describe(program, InProgress), noStatusMessage(e.object))
		return e.verdict(InProgress, reason.NotReady, message)
	}
	message := e.rule.ErrorIn(expression, err).Error()
	if missing && !hasCustomStatus(e.object) {
		return e.verdict(InProgress, reason.NotReady, "no status yet; "+message)
	}
	message = text.Clauses(message, convention.Describe(e.object, program, convention.Waiting))
	return e.verdict(InProgress, reason.RuleError, message)
}

func (e ruleEvaluator) describe(program *expr.Program, status Status) string {
	if message := e.ruleMessage(); message != "" {
		return message
	}
	switch status {
	case Current:
		return convention.Describe(e.object, program, convention.Ready)
	case Failed:
		return convention.Describe(e.object, program, convention.Failed)
	default:
		return convention.Describe(e.object, program, convention.Waiting)
	}
}

// ruleMessage evaluates the rule's message, which never changes a verdict.
func (e ruleEvaluator) ruleMessage() string {
	message, err := e.rule.MessageFor(e.object)
	if err != nil {
		return err.Error()
	}
	return message
}

func (e ruleEvaluator) exists() Verdict {
	return Verdict{
		Status: Current, Reason: reason.Exists, Message: "exists; its kind needs no status",
		Basis: BasisExists, Rule: e.name(),
	}
}

func (e ruleEvaluator) verdict(status Status, why, message string) Verdict {
	return Verdict{Status: status, Reason: why, Message: message, Basis: BasisRule, Rule: e.name()}
}

// name is "catalogue/PROJECT" for a built-in rule, and "FILE:LINE" for a user's.
func (e ruleEvaluator) name() string {
	if e.rule.Project != "" {
		return "catalogue/" + e.rule.Project
	}
	return fmt.Sprintf("%s:%d", e.rule.File, e.rule.Line)
}
