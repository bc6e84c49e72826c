package goal

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/warning"
)

// compileWarning takes "warning", which stands for all codes, or "warning=CODE".
func compileWarning(source string) (codes []warning.Code, isWarning bool, err error) {
	form, typed, hasCode := strings.Cut(source, "=")
	if !strings.EqualFold(form, "warning") || !hasCode {
		return warning.Codes(), strings.EqualFold(form, "warning"), nil
	}
	var names []string
	for _, code := range warning.Codes() {
		if strings.EqualFold(typed, string(code)) {
			return []warning.Code{code}, true, nil
		}
		names = append(names, string(code))
	}
	hint := cmp.Or(text.DidYouMean(text.Closest(names, typed)), "the codes are "+strings.Join(names, ", "))
	return nil, true, errors.New("no warning has that code; " + hint)
}

// FailsOn tells whether a pass with that warning is to be a failure.
func (g *Goal) FailsOn(code warning.Code) bool { return slices.Contains(g.warnings, code) }

// LacksCondition tells that one of the goal's checks is a condition, which the object does not meet.
func (g *Goal) LacksCondition(object runtime.Object) bool {
	return slices.ContainsFunc(g.checks, func(c check) bool {
		condition, isCondition := c.(conditionCheck)
		if !isCondition {
			return false
		}
		s, err := newSubject(object)
		return err == nil && !condition.met(s).holds
	})
}
