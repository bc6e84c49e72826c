package status

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/expr"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/rulebook"
)

const staleByRule = "its status is from before the last change of its spec"

// ruleJudge applies one rule to one object.
type ruleJudge struct {
	object map[string]any
	rule   *rulebook.Rule
}

// judgeByRule keeps Flux's order: generation, inProgress, failed, current, with stale before inProgress and
// retrying after failed. A rule with no current leaves the rest to the conventions.
func judgeByRule(object map[string]any, rule *rulebook.Rule, options Options) (Verdict, error) {
	if rule.Project != "" {
		// Every API in the catalogue has text there, but a file typed by hand may say "status: True".
		object = convention.WithTextStatuses(object)
	}
	j := ruleJudge{object: object, rule: rule}
	// A rule for a whole group cannot know which of its kinds are plain configuration.
	needsNoStatus := rule.NoStatus || (options.NoStatusSubresource && len(rule.Kinds) == 0 && rule.Current == nil)
	if needsNoStatus && !hasCustomStatus(object) {
		return j.exists(), nil
	}
	if stale := convention.StaleStatus(object); stale != "" && !rule.IgnoreGeneration {
		return j.verdict(InProgress, reason.Stale, stale), nil
	}
	if verdict, decided, err := j.evaluate(); decided || err != nil {
		return verdict, err
	}
	reading := convention.Read(object, convention.Options{IgnoreGeneration: rule.IgnoreGeneration})
	switch {
	case reading.State != convention.Unrecognised:
		verdict := conventionVerdict(reading)
		verdict.Message = cmp.Or(j.ownMessage(), verdict.Message)
		return verdict, nil
	case needsNoStatus:
		return j.exists(), nil
	default:
		return j.verdict(InProgress, customNotReady, cmp.Or(j.ownMessage(), silence(object))), nil
	}
}

func (j ruleJudge) evaluate() (verdict Verdict, decided bool, err error) {
	var program *expr.Program
	var stale string
	for _, check := range []struct {
		expression *rulebook.Expression
		status     Status
		reason     string
	}{
		{j.rule.Stale, InProgress, reason.Stale},
		{j.rule.InProgress, InProgress, customNotReady},
		{j.rule.Failed, Failed, customFailed},
		{j.rule.Retrying, InProgress, reason.Retrying},
		{j.rule.Current, Current, customReady},
	} {
		if check.expression == nil {
			continue
		}
		if program, err = check.expression.Program(); err != nil {
			return Verdict{}, false, fmt.Errorf("rule %s: %s: %w", j.name(), check.expression.Key, err)
		}
		holds, err := program.Bool(j.object)
		if err != nil {
			return j.cannotEvaluate(check.expression, program, err), true, nil
		}
		if !holds {
			continue
		}
		if check.reason == reason.Stale {
			return j.verdict(InProgress, reason.Stale, cmp.Or(j.ownMessage(), staleByRule)), true, nil
		}
		if check.reason != customNotReady && !j.rule.IgnoreGeneration {
			if message := convention.StaleCondition(j.object, program.Mentions); message != "" {
				stale = message
				continue
			}
		}
		fallback := fmt.Sprintf("the %q expression of its rule is true", check.expression.Key)
		return j.verdict(check.status, check.reason, cmp.Or(j.describe(program, check.status), fallback)), true, nil
	}
	switch {
	case j.rule.Current == nil:
		return Verdict{}, false, nil
	case stale != "":
		return j.verdict(InProgress, reason.Stale, stale), true, nil
	case !hasCustomStatus(j.object):
		return j.verdict(InProgress, customNotReady, silence(j.object)), true, nil
	default:
		return j.verdict(InProgress, customNotReady, cmp.Or(j.describe(program, InProgress), `the "current" expression of its rule is not true yet`)), true, nil
	}
}

// cannotEvaluate keeps waiting, as Flux does, since a field may yet be written.
// The error is in the message so that a misspelt field does not end in a mute timeout.
func (j ruleJudge) cannotEvaluate(expression *rulebook.Expression, program *expr.Program, err error) Verdict {
	missing := errors.Is(err, expr.ErrMissing)
	if missing && j.rule.Project != "" {
		// The catalogue spells its fields right, so the operator has yet to write this one.
		return j.verdict(InProgress, customNotReady, cmp.Or(j.describe(program, InProgress), silence(j.object)))
	}
	message := fmt.Sprintf("cannot evaluate %q of the rule at %s:%d: %v", expression.Key, j.rule.File, j.rule.Line, err)
	if missing && !hasCustomStatus(j.object) {
		return j.verdict(InProgress, customNotReady, "no status yet; "+message)
	}
	if account := convention.Describe(j.object, program, convention.Waiting); account != "" {
		message += "; " + account
	}
	return j.verdict(InProgress, customRuleError, message)
}

func (j ruleJudge) describe(program *expr.Program, status Status) string {
	if message := j.ownMessage(); message != "" {
		return message
	}
	state := map[Status]convention.State{Current: convention.Ready, InProgress: convention.Waiting, Failed: convention.Failed}[status]
	return convention.Describe(j.object, program, state)
}

// ownMessage evaluates the rule's message, which never changes a verdict.
func (j ruleJudge) ownMessage() string {
	if j.rule.Message == nil {
		return ""
	}
	program, err := j.rule.Message.Program()
	var message string
	if err == nil {
		message, err = program.Text(j.object)
	}
	if err != nil && !errors.Is(err, expr.ErrMissing) {
		return fmt.Sprintf(`cannot evaluate "message" of the rule at %s:%d: %v`, j.rule.File, j.rule.Line, err)
	}
	return message
}

func (j ruleJudge) exists() Verdict {
	return Verdict{Status: Current, Reason: customExists, Message: "exists; its kind needs no status", Basis: BasisExists, Rule: j.name()}
}

func (j ruleJudge) verdict(status Status, why, message string) Verdict {
	return Verdict{Status: status, Reason: why, Message: message, Basis: BasisRule, Rule: j.name()}
}

// name is "catalogue/PROJECT" for a built-in rule, and "FILE:LINE" for a user's.
func (j ruleJudge) name() string {
	if j.rule.Project != "" {
		return "catalogue/" + j.rule.Project
	}
	return fmt.Sprintf("%s:%d", j.rule.File, j.rule.Line)
}
