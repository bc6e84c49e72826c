package goal

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// check is one condition=, jsonpath= or cel=.
type check interface {
	// met evaluates it as a --for.
	met(subject) checkResult
	// matches evaluates it as a --fail-on.
	matches(subject) checkResult
}

// checkResult is what a check found. Its text has no secrets, and is safe to print.
type checkResult struct {
	holds bool
	// unevaluated tells that the check could not be evaluated.
	unevaluated bool
	text        string
}

// Judge gives the verdict on an existing object, relative to the goal. ready is
// the verdict of status.Compute. It is returned as it is when readiness is all
// that is left to wait for, or when it is a failure that puts the goal out of reach.
func (g *Goal) Judge(object runtime.Object, ready status.Verdict) status.Verdict {
	if !g.NeedsFields() {
		return g.judgeFor(object, subject{}, ready)
	}
	if ready.Rule == revision.RuleOlderGeneration && !g.delete {
		return ready
	}
	s, err := newSubject(object)
	if err != nil {
		return verdict(status.Unknown, reason.GoalError, "cannot read its fields: "+err.Error())
	}
	var warning string
	for _, c := range g.failOn {
		result := c.matches(s)
		if result.holds {
			v := verdict(status.Failed, reason.FailOn, "--fail-on matched: "+result.text)
			v.Rule = "--fail-on"
			return v
		}
		if result.unevaluated {
			warning = "--fail-on did not count: " + result.text
		}
	}
	v := g.judgeFor(object, s, ready)
	v.Warning = text.Clauses(v.Warning, warning)
	return v
}

func (g *Goal) judgeFor(object runtime.Object, s subject, ready status.Verdict) status.Verdict {
	if g.delete {
		return deletionVerdict(object)
	}
	var met []string
	for _, c := range g.checks {
		result := c.met(s)
		if !result.holds {
			return unmet(result, ready)
		}
		met = append(met, result.text)
	}
	if g.ready {
		if ready.Status == status.Current && len(met) > 0 {
			ready.Message += "; " + strings.Join(met, "; ")
		}
		return ready
	}
	v := verdict(status.Current, reason.GoalMet, strings.Join(met, "; "))
	if len(met) == 0 {
		v.Reason, v.Message, v.Basis = reason.Exists, "exists", status.BasisExists
	}
	if ready.Status == status.Terminating {
		v.Warning = "the goal is met, but the object is being deleted"
	}
	return v
}

func unmet(result checkResult, ready status.Verdict) status.Verdict {
	switch {
	case ready.Status == status.Failed:
		return ready
	case ready.Status == status.Terminating:
		ready.Message += "; " + result.text
		return ready
	case ready.Reason == reason.Stale:
		return verdict(status.InProgress, reason.Stale, result.text)
	case result.unevaluated:
		return verdict(status.InProgress, reason.GoalError, result.text)
	}
	// The reason of ready is not passed on, since for some reasons, such as NoStatus, a wait may assume a pass.
	return verdict(status.InProgress, reason.GoalNotMet, result.text)
}

func verdict(s status.Status, why, message string) status.Verdict {
	return status.Verdict{Status: s, Reason: why, Message: message, Basis: status.BasisRule, Rule: "--for"}
}
