package convention

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Expression is what Describe needs to know of the expression that decided.
type Expression interface {
	// Mentions tells whether it has this string, such as a condition's type.
	Mentions(literal string) bool
	// Selects tells whether it reads a field of this name.
	Selects(field string) bool
}

// maxFacts keeps a message to one line.
const maxFacts = 4

// Describe gives the operator's own account of an object that a rule has found Ready, Waiting or Failed. It prefers the
// conditions and fields that the rule's expression reads. It gives "" if the status tells nothing.
func Describe(object map[string]any, by Expression, state State) string {
	s := newSubject(object, Options{IgnoreGeneration: true})
	reading := Read(object, Options{IgnoreGeneration: true})
	fields := fieldsRead("", s.status, by)
	var supporting conditions
	for _, c := range s.conditions {
		against := s.readCondition(c).State > Ready || (state != Ready && isUnexpected(c))
		supports := against
		if state == Ready {
			supports = !against && c.status == isTrue
		}
		if supports && by.Mentions(c.kind) {
			supporting = append(supporting, c)
		}
	}
	switch {
	case len(supporting) > 0:
		// The most telling condition is one whose reason the rule names, or else one with a message.
		c := slices.MaxFunc(supporting, func(a, b condition) int { return cmp.Compare(a.weight(by), b.weight(by)) })
		return s.explain(Reading{State: state, Message: c.String()}).Message
	case state == Ready && len(fields) > 0:
		return joinFacts(fields)
	case state == Ready && reading.State == Ready, state != Ready && reading.State > Ready:
		return reading.Message
	case state == Ready:
		return ""
	}
	for _, c := range s.conditions {
		fields = append(fields, c.brief())
	}
	if len(fields) == 0 {
		return messageIn(s.status)
	}
	message := s.explain(Reading{State: state, Message: joinFacts(fields)}).Message
	if state == Waiting {
		return "not ready by its rule; " + message
	}
	return message
}

func (c condition) weight(by Expression) int {
	switch {
	case c.reason != "" && by.Mentions(c.reason):
		return 2
	case c.message != "":
		return 1
	default:
		return 0
	}
}

// isUnexpected tells whether a condition of an unknown type seems unmet, so that a rule may be waiting on it.
func isUnexpected(c condition) bool {
	isUnmet := c.status == isFalse && isMeantToBeTrue(c.kind)
	return toneOfName(c.kind) == neutral && (isUnmet || toneOfValue(c.reason) == bad)
}

// fieldsRead gives "path is value" for the plain fields that the expression reads.
func fieldsRead(prefix string, part map[string]any, by Expression) []string {
	var facts []string
	for _, key := range keys(part) {
		if !by.Selects(key) {
			continue
		}
		switch value := part[key].(type) {
		case map[string]any:
			facts = append(facts, fieldsRead(prefix+key+".", value, by)...)
		case string, bool, int64, float64:
			if text := fmt.Sprint(value); text != "" && len(text) <= maxPhaseLength {
				facts = append(facts, prefix+key+" is "+text)
			}
		}
	}
	return facts
}

func joinFacts(facts []string) string {
	return strings.Join(facts[:min(len(facts), maxFacts)], ", ")
}

// PauseField names the field of the spec that keeps the operator from acting, or gives "".
func PauseField(object map[string]any) string {
	for _, key := range []string{"suspend", "suspended", "paused", "pause"} {
		if paused, _ := child(object, "spec")[key].(bool); paused {
			return "spec." + key
		}
	}
	return ""
}
