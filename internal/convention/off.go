package convention

import (
	"slices"
	"strings"
)

// offWords are the phases, condition types and reasons of an object that has been turned off.
var offWords = []string{"disabled", "stopped", "hibernated", "scaledtozero"}

// readOff passes an object that is off because its spec says so. Such an object never becomes Ready or Available.
func (s *subject) readOff() Reading {
	request := s.offRequest()
	if left, _ := number(s.status["replicas"]); request == "" || left > 0 {
		return Reading{}
	}
	for _, key := range phaseKeys {
		if value := text(s.status, key); isOffWord(value) {
			return Reading{Ready, "turned off", request + ", and " + key + " is " + value}
		}
	}
	for _, c := range s.conditions {
		isAboutReadiness := c.kind == "Ready" || c.kind == "Available" || strings.HasSuffix(c.kind, "ReplicasReady")
		saysOff := (isOffWord(c.kind) && c.status == isTrue) || (isAboutReadiness && isOffWord(c.reason))
		if saysOff && !s.isStale(c) {
			return Reading{Ready, "turned off", request + ", and " + c.String()}
		}
	}
	return Reading{}
}

// offRequest names the field of the spec that turns the object off, or gives "".
func (s *subject) offRequest() string {
	for _, key := range []string{"disabled", "stop", "stopped", "hibernate", "hibernated"} {
		if off, _ := s.spec[key].(bool); off {
			return "spec." + key + " is true"
		}
	}
	if enabled, ok := s.spec["enabled"].(bool); ok && !enabled {
		return "spec.enabled is false"
	}
	if replicas, ok := number(s.spec["replicas"]); ok && replicas == 0 {
		return "spec.replicas is 0"
	}
	return ""
}

func isOffWord(word string) bool {
	return slices.Contains(offWords, strings.ToLower(word))
}
