package convention

import (
	"slices"
	"strings"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// readAbnormal reads the two conditions of kstatus. kstatus.Compute itself
// would take a stale one at its word, and refuses a status of an unusual shape.
func (s *subject) readAbnormal() Reading {
	var result Reading
	for kind, state := range map[kstatus.ConditionType]State{kstatus.ConditionStalled: Failed, kstatus.ConditionReconciling: Waiting} {
		if c, ok := s.conditions.find(string(kind)); ok && c.status == isTrue && !s.isStale(c) && (state == Failed || !isSettled(c)) {
			result = worst(result, Reading{state, string(kind) + " condition", c.String()})
		}
	}
	return result
}

// readReady lets Ready decide, unless a condition that is also about the whole
// object objects: an old version can be ready while the new one is refused.
func (s *subject) readReady(ready condition) Reading {
	if s.isStale(ready) {
		return s.staleCondition(ready)
	}
	result := Reading{Ready, "Ready condition", ready.String()}
	if ready.status != isTrue {
		result.State = Waiting
	}
	for _, c := range s.conditions {
		if isGeneral(c) && !s.isStale(c) {
			result = worst(result, objection(s.readCondition(c)))
		}
	}
	return result
}

// isGeneral tells whether a condition is about the whole object, or about
// applying its spec, and not about one part or feature.
func isGeneral(c condition) bool {
	words := split(c.kind)
	switch {
	case len(words) == 0 || len(words) > 2:
		return false
	case len(words) == 2:
		return slices.Contains([]string{"reconcile", "reconciliation", "sync", "has", "resource"}, words[0])
	case toneOfWord(words[0]) >= busy:
		return true
	default:
		return slices.Contains([]string{"synced", "reconciled", "uptodate", "healthy", "available", "accepted", "valid", "applied"}, words[0])
	}
}

// readConditions weighs every condition whose type says something known.
func (s *subject) readConditions(all conditions) Reading {
	var result, unfinished, stale Reading
	fresh := false
	for _, c := range all {
		reading := s.readCondition(c)
		switch {
		case s.isStale(c) && toneOfName(c.kind) == good:
			result = worst(result, s.staleCondition(c))
		case s.isStale(c):
			// Controllers often leave a condition of trouble as it was once it is over.
			stale = s.staleCondition(c)
		case toneOfName(c.kind) == alive && reading.State == Waiting:
			// A task that has ended is no longer running.
			unfinished = worst(unfinished, reading)
		default:
			result = worst(result, reading)
		}
		fresh = fresh || (!s.isStale(c) && c.generation > 0)
		if toneOfName(c.kind) == step && c.status == isTrue {
			unfinished = worst(unfinished, Reading{Waiting, "conditions", "so far only " + c.String()})
		}
	}
	if result.State != Unrecognised {
		return result
	}
	if !fresh {
		unfinished = worst(unfinished, stale)
	}
	if s.hasOtherEvidence() {
		return Reading{}
	}
	return unfinished
}

func (s *subject) hasOtherEvidence() bool {
	return worst(s.readPhases(false), s.readFlags(), s.readCounters()).State != Unrecognised
}

func (s *subject) readCondition(c condition) Reading {
	reading := Reading{Convention: "conditions", Message: c.String()}
	switch t := toneOfName(c.kind); {
	case t == neutral:
	case t >= busy:
		if c.status == isTrue && (t == bad || !isSettled(c)) {
			reading.State = Waiting
		}
		if c.status == isTrue && t == bad && (hasWord(c.kind, "terminal") || s.hasEnded()) {
			reading.State = Failed
		}
	case c.status == isFalse && strings.EqualFold(c.kind, "Succeeded") && s.hasEnded():
		reading.State = Failed
	case c.status != isTrue, t == alive && s.runsOnce:
		reading.State = Waiting
	case t != step:
		reading.State = Ready
	}
	return reading
}

// isSettled tells whether a condition such as Progressing stays True after the
// work is done, as a Deployment's does, and says so in its reason.
func isSettled(c condition) bool {
	return toneOfValue(strings.TrimPrefix(c.reason, "New")) == good
}

// readAttachments reads conditions that each parent or ancestor keeps for itself.
func (s *subject) readAttachments() Reading {
	var result Reading
	for _, key := range []string{"parents", "ancestors"} {
		for _, entry := range entries(s.status[key]) {
			name := text(child(entry, strings.TrimSuffix(key, "s")+"Ref"), "name")
			result = worst(result, s.readNested(strings.TrimSuffix(key, "s")+" "+name, entry))
		}
	}
	return result
}

// readParts is the last resort: conditions one level down, in a part of the
// status or in each entry of a list.
func (s *subject) readParts() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		for _, part := range append(entries(s.status[key]), child(s.status, key)) {
			if part["conditions"] != nil {
				result = worst(result, s.readNested(strings.TrimSpace(key+" "+text(part, "name")), part))
			}
		}
	}
	return result
}

func (s *subject) readNested(name string, part map[string]any) Reading {
	inner := &subject{generation: s.generation, runsOnce: s.runsOnce, conditions: parseConditions(part["conditions"])}
	reading := inner.readConditions(inner.conditions)
	if len(inner.conditions) == 0 {
		reading = Reading{State: Waiting, Message: "no conditions yet"}
	}
	return Reading{reading.State, "nested conditions", strings.TrimSpace(name) + ": " + reading.Message}
}
