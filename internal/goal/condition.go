package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/convention"
)

// conditionCheck is condition=TYPE[=VALUE].
type conditionCheck struct {
	conditionType, want string
}

func compileCondition(text string) (check, error) {
	conditionType, want, found := strings.Cut(text, "=")
	if conditionType == "" || found && want == "" {
		return nil, errors.New("write condition=TYPE or condition=TYPE=VALUE, such as condition=Ready=False")
	}
	if !found {
		want = "True"
	}
	return conditionCheck{conditionType: conditionType, want: want}, nil
}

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

func (c conditionCheck) met(s subject) checkResult {
	result := c.matches(s)
	// A pod stays Ready for as long as it takes to shut down. Other conditions
	// may be about the deletion itself.
	if result.holds && c.meansInService() && s.field("metadata", "deletionTimestamp") != nil {
		return checkResult{text: "its " + c.conditionType + " condition no longer counts"}
	}
	return result
}

func (c conditionCheck) meansInService() bool {
	switch strings.ToLower(c.conditionType) {
	case "ready", "containersready", "available", "established":
		return strings.EqualFold(c.want, "true")
	}
	return false
}

func (c conditionCheck) matches(s subject) checkResult {
	var others []string
	for _, condition := range convention.Conditions(s.content) {
		conditionType, _ := condition["type"].(string)
		if condition["status"] == nil || conditionType == "" {
			continue
		}
		if strings.EqualFold(conditionType, c.conditionType) {
			return c.compare(s, conditionType, condition)
		}
		others = append(others, conditionType)
	}
	text := "no condition " + c.conditionType + " yet"
	if len(others) > 0 {
		text += " (it has " + clip(strings.Join(others, ", ")) + ")"
	}
	return checkResult{text: text}
}

func (c conditionCheck) compare(s subject, conditionType string, condition map[string]any) checkResult {
	if convention.IsBehind(s.content, condition) {
		return checkResult{text: "condition " + conditionType + " describes an older generation"}
	}
	got := fmt.Sprint(condition["status"])
	result := checkResult{holds: strings.EqualFold(got, c.want), text: "condition " + conditionType + " is " + got}
	if !result.holds {
		result.text += ", not " + c.want
	}
	for _, key := range []string{"message", "reason"} {
		if detail, _ := condition[key].(string); detail != "" {
			result.text += ": " + clip(detail)
			break
		}
	}
	return result
}
