package convention

import (
	"cmp"
	"fmt"
	"strings"
)

// readFlags reads booleans such as status.ready.
func (s *subject) readFlags() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		value, ok := truth(s.status[key])
		if !ok {
			continue
		}
		reading := Reading{Convention: "flag", Message: fmt.Sprintf("%s is %t", key, value)}
		// A flag with a name of several words is about one part, so it can prevent a pass but cannot prove one.
		name := strings.TrimSuffix(strings.TrimPrefix(key, "is"), "ToUse")
		whole := len(split(name)) == 1
		switch t := toneOfName(name); {
		case t == good && value && whole:
			reading.State = Ready
		case t == good && !value && (whole || lastWord(name) == "ready"), t >= busy && value && whole:
			reading.State = Waiting
		}
		result = worst(result, reading)
	}
	return result
}

var errorKeys = []string{
	"error", "errors", "errorMessage", "errorMsg", "errMsg", "failureMessage", "failureReason",
	"validationErrors",
}

// readErrors gives Waiting if the status has an error field that is set.
func (s *subject) readErrors() Reading {
	for _, key := range errorKeys {
		value := s.status[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		message, _ := value.(string)
		if inner, ok := value.(map[string]any); ok {
			message = messageIn(inner)
		}
		if _, isFlag := truth(message); message != "" && !isFlag && !strings.EqualFold(message, "none") {
			return Reading{Waiting, "error field", key + ": " + message}
		}
	}
	return Reading{}
}

// readErrorText gives Waiting if a message in the status seems to report an error. It is a last resort, so that a
// status with nothing but such a message is not taken for an absent one.
func (s *subject) readErrorText() Reading {
	for _, key := range keys(s.status) {
		value := text(s.status, key)
		if value == "" || !hasWord(key, "error", "message", "reason") {
			continue
		}
		if toneOfValue(value[:min(len(value), maxPhaseLength)]) == bad || lastWord(key) == "error" {
			return Reading{Waiting, "error field", key + ": " + value}
		}
	}
	return Reading{}
}

// messageIn finds the free text that goes with a phase.
func messageIn(part map[string]any) string {
	note := firstText(part, "message", "errorMessage", "failureMessage", "error", "errorDescription",
		"reason", "description", "phaseReason", "statusMessage")
	return cmp.Or(note, firstText(child(part, "error"), "message"))
}
