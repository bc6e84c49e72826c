package convention

import (
	"fmt"
	"slices"

	"github.com/kwait/kwait/internal/kinds"
)

// observedKeys are the names under which a status tells its generation.
var observedKeys = []string{
	"observedGeneration", "lastObservedGeneration", "reconciledGeneration", "lastReconciledGeneration",
	"lastEvaluatedGeneration", "lastGeneration",
}

// ReportsGeneration tells whether the status names the generation that it describes: as a whole, in a condition, or
// in a condition of one of its parts.
func ReportsGeneration(object map[string]any) bool {
	status := child(object, "status")
	if _, ok := firstNumber(status, observedKeys...); ok || hasConditionGeneration(status) {
		return true
	}
	for key, value := range status {
		if isRecord(key) {
			continue
		}
		if hasConditionGeneration(child(status, key)) {
			return true
		}
		for _, member := range members(value) {
			if hasConditionGeneration(member) {
				return true
			}
		}
	}
	return false
}

func hasConditionGeneration(part map[string]any) bool {
	return slices.ContainsFunc(parseConditions(part["conditions"]), func(c condition) bool { return c.generation > 0 })
}

// StaleStatus gives a message if the status as a whole is behind the object's
// generation, and "" otherwise.
func StaleStatus(object map[string]any) string {
	return newSubject(object, Options{}).staleStatus().Message
}

// StaleCondition gives a message if one of the conditions that a verdict uses
// is behind the object's generation, and "" otherwise.
func StaleCondition(object map[string]any, uses func(conditionType string) bool) string {
	s := newSubject(object, Options{})
	for _, c := range s.conditions {
		if uses(c.kind) && s.isStale(c) {
			return s.staleCondition(c).Message
		}
	}
	return ""
}

func (s *subject) staleStatus() Reading {
	for _, key := range observedKeys {
		// A hash in this field, as old Argo Rollouts wrote, is no generation.
		observed, ok := number(s.status[key])
		if !ok {
			continue
		}
		if s.generation > 0 && observed < s.generation {
			return s.stale("status", observed)
		}
		break
	}
	return Reading{}
}

// isStale tells whether a condition describes an older generation. An observedGeneration of 0 means that the controller
// does not track it, since no object has generation 0.
func (s *subject) isStale(c condition) bool {
	return kinds.IsBehind(c.generation, s.generation)
}

func (s *subject) staleCondition(c condition) Reading {
	return s.stale(c.kind+" condition", c.generation)
}

func (s *subject) stale(part string, observed int64) Reading {
	const format = "the controller has not seen generation %d yet (its %s is for %d)"
	return Reading{Stale, "generation", fmt.Sprintf(format, s.generation, part, observed)}
}

// IsBehind tells that the condition's observedGeneration, or the status's if the condition has none, is older than the
// object. That is kubectl wait's test, in which 0 is a generation too. The condition may be nil.
func IsBehind(object, condition map[string]any) bool {
	observed, reported := number(condition["observedGeneration"])
	if !reported {
		observed, reported = number(child(object, "status")["observedGeneration"])
	}
	generation, _ := number(child(object, "metadata")["generation"])
	return reported && observed < generation
}
