// Package convention reads the status of a custom resource that has no rule, by the conventions that operators share.
// It knows no operator by name.
//
// Each convention (conditions, phases, flags, counters) gives its own reading, and the least favourable one wins: a
// pass needs some evidence for it and none against. A Ready condition is about the whole object, so only a few equally
// general signs can overrule it. Failed needs a sign that the operator has given up, since it may retry an error.
package convention

import "strings"

// State is what a status says. A greater State overrules a lesser one.
type State int

// The states.
const (
	// Unrecognised means that there is no status, or none that says anything known.
	Unrecognised State = iota
	Ready
	// Stale means that the status is about an earlier generation.
	Stale
	Waiting
	Failed
)

// Reading is a State with its evidence.
type Reading struct {
	State State
	// Convention names the convention that decided, such as "phase".
	Convention string
	// Message quotes the part of the status that decided.
	Message string
}

// Options adjusts Read.
type Options struct {
	// IgnoreGeneration takes every part of the status as fresh.
	IgnoreGeneration bool
}

// subject is the object that is being read.
type subject struct {
	spec, status map[string]any
	namespace    string
	// generation is 0 when it is unknown or ignored.
	generation int64
	conditions conditions
	// runsOnce tells that the object is a task, which is not ready while it is only running.
	runsOnce bool
}

func newSubject(object map[string]any, options Options) *subject {
	s := &subject{spec: child(object, "spec"), status: child(object, "status")}
	s.namespace = text(child(object, "metadata"), "namespace")
	if !options.IgnoreGeneration {
		s.generation, _ = number(child(object, "metadata")["generation"])
	}
	s.conditions = parseConditions(s.status["conditions"]).withoutPastPhases(firstText(s.status, "phase", "state"))
	s.runsOnce = runsOnce(text(object, "kind"), s.spec)
	return s
}

// Read judges an object by its status. It never changes the object.
func Read(object map[string]any, options Options) Reading {
	s := newSubject(object, options)
	if stale := s.staleStatus(); stale.State == Stale {
		return stale
	}
	if word, ok := object["status"].(string); ok {
		s.status = map[string]any{"phase": word}
	}
	if reading, ok := s.readGatewayAPI(text(object, "apiVersion"), text(object, "kind")); ok {
		return reading
	}
	if reading := s.readAbnormal(); reading.State != Unrecognised {
		return reading
	}
	if reading := s.readOff(); reading.State != Unrecognised {
		return reading
	}
	return s.explain(s.readAll())
}

func (s *subject) readAll() Reading {
	if ready, ok := s.conditions.find("Ready"); ok {
		return worst(s.readReady(ready), objection(s.readPhases(true)), s.readShortfall(), s.readErrors())
	}
	firm, weak := s.readConditions()
	reading := worst(
		firm, s.readPhases(false), s.readFlags(), s.readCounters(), s.readSets(), s.readErrors(), s.readAttachments(),
	)
	if reading.State != Unrecognised {
		return reading
	}
	return worst(weak, s.readParts(), s.readErrorText())
}

// explain adds the status's own message to a reading that came with none.
func (s *subject) explain(reading Reading) Reading {
	if reading.State != Waiting && reading.State != Failed {
		return reading
	}
	message := messageIn(s.status)
	if !strings.Contains(reading.Message, message) && !strings.Contains(reading.Message, ": ") {
		reading.Message += ": " + message
	}
	return reading
}

// worst gives the first of the least favourable readings.
func worst(readings ...Reading) Reading {
	var result Reading
	for _, reading := range readings {
		if reading.State > result.State {
			result = reading
		}
	}
	return result
}

// objection drops a Ready reading. It is for evidence that can prevent a pass, but is too weak to prove one.
func objection(reading Reading) Reading {
	if reading.State == Ready {
		return Reading{}
	}
	return reading
}
