package convention

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// phaseKeys name a field that holds the state of whatever it is in.
var phaseKeys = []string{"phase", "state", "status", "health", "result"}

// maxPhaseLength bounds how much of a phase is read, since some operators put a whole paragraph in such a field.
const maxPhaseLength = 100

// readPhases reads fields such as status.phase, status.syncState and
// status.health.status. Next to a Ready condition, only those about the whole
// object count, and only with words whose meaning is certain.
func (s *subject) readPhases(besideReady bool) Reading {
	var plain, others Reading
	for _, key := range keys(s.status) {
		switch words := split(key); {
		case slices.Contains(phaseKeys, strings.ToLower(key)):
			plain = worst(plain, s.readPhaseField(key, !besideReady))
		case strings.EqualFold(text(s.status, key), "disabled"):
			// The field is about a feature that is turned off.
		case besideReady:
			if len(words) == 2 && slices.Contains(specActions, words[0]) && isPhaseKey(key) {
				others = worst(others, s.readPhaseField(key, false))
			}
		case isPhaseKey(key):
			others = worst(others, s.readPhaseField(key, true))
		default:
			others = worst(others, objection(s.readPhase(key+".health", text(child(s.status, key), "health"), false)))
		}
	}
	return worst(plain, others)
}

func isPhaseKey(key string) bool {
	// Such a key holds a past state or a desired one, and not the present state.
	if hasWord(key, "previous", "prev", "desired", "target", "requested", "expected") {
		return false
	}
	words := split(key)
	// A key may be named for the good state, as in "compliant: NonCompliant".
	isNamedForState := len(words) == 1 && toneOfWord(words[0]) == good && key != "current"
	endsInPhaseKey := isOneOf(lastWord(key), phaseKeys...) || lastWord(key) == "statuses"
	return isNamedForState || endsInPhaseKey || isOneOf(key, "lastOperation", "sync")
}

// readPhaseField reads a field that holds a phase, an object with a phase, or several such objects. With guess, phases
// whose meaning is uncertain count too.
func (s *subject) readPhaseField(key string, guess bool) Reading {
	result := s.readPhase(key, text(s.status, key), guess)
	if succeeded, ok := truth(child(s.status, key)["success"]); ok && !succeeded {
		result = Reading{Waiting, "flag", key + ".success is false"}
	}
	for _, innerKey := range phaseKeys {
		inner := child(s.status, key)
		reading := s.readPhase(key+"."+innerKey, text(inner, innerKey), guess)
		if note := messageIn(inner); note != "" && reading.State != Ready {
			reading.Message += ": " + note
		}
		result = worst(result, reading)
		// One broken member prevents a pass, but a healthy one proves nothing about the others.
		for name, member := range members(s.status[key]) {
			if value := text(member, innerKey); guess && toneOfValue(value) == bad {
				message := fmt.Sprintf("%s%s.%s is %s", key, name, innerKey, value)
				result = worst(result, Reading{Waiting, "phase", message})
			}
		}
	}
	return result
}

func (s *subject) readPhase(path, value string, guess bool) Reading {
	reading := Reading{Convention: "phase", Message: fmt.Sprintf("%s is %s", path, value)}
	if len(value) > maxPhaseLength {
		value = value[:maxPhaseLength]
	}
	wanted := cmp.Or(
		firstText(s.spec, "desiredState", "desiredPhase", "targetState", "state"),
		text(child(s.spec, "lifecycle"), "desiredPhase"),
	)
	isTopLevel := !strings.Contains(path, ".")
	hasPods := s.runsOnce || s.spec["replicas"] != nil || s.spec["template"] != nil
	switch t := toneOfValue(value); {
	case value == "":
	case strings.EqualFold(value, wanted):
		reading.State = Ready
	case t == bad && s.hasEnded() && isTopLevel:
		reading.State = Failed
	case t >= busy, guess && isActivity(value), s.isMidTask(value):
		reading.State = Waiting
	case t == step && hasWord(value, "created") && isTopLevel && !hasPods:
		// For a thing with no pods, such as a bucket, there is no later phase.
		reading.State = Ready
	case t == step && guess:
		reading.State = Waiting
	case t == good, t == alive:
		reading.State = Ready
	}
	return reading
}

func (s *subject) isMidTask(phrase string) bool {
	return s.runsOnce && hasWord(phrase, "running", "started")
}

// hasEnded tells that a task has an end time, so that its failure is final.
func (s *subject) hasEnded() bool {
	endTime := firstText(s.status,
		"completionTime", "completionTimestamp", "completedAt", "finishedAt", "finishTime", "endTime")
	return s.runsOnce && endTime != ""
}
