package convention

import "fmt"

// readAttachments reads the conditions that the status has for each parent or ancestor, as Gateway API policies do.
func (s *subject) readAttachments() Reading {
	var result Reading
	for _, role := range []string{"parent", "ancestor"} {
		for _, entry := range entries(s.status[role+"s"]) {
			if reference := child(entry, role+"Ref"); reference != nil {
				where, all := role+" "+text(reference, "name")+": ", parseConditions(entry["conditions"])
				result = worst(result, s.require(where, all, "Accepted"), s.readNested(where, all))
			}
		}
	}
	return result
}

// readSets gives Waiting if an item of a list in the status has fewer ready replicas than it should.
func (s *subject) readSets() Reading {
	for _, key := range keys(s.status) {
		for i, set := range entries(s.status[key]) {
			if total, _ := number(set["replicas"]); total == 0 || isRecord(key) {
				continue
			}
			if reading := (&subject{status: set}).readUnit("Replicas"); reading.State == Waiting {
				return Reading{Waiting, "counters", fmt.Sprintf("%s[%d]: %s", key, i, reading.Message)}
			}
		}
	}
	return Reading{}
}

// isRecord tells whether a key of the status names something about the past.
func isRecord(key string) bool {
	return hasWord(key, "history", "last", "previous", "events", "transitions", "revisions")
}

// readParts is the last resort. It reads each part of the status, and each member of a part, that has conditions, a
// phase or counters of its own.
func (s *subject) readParts() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		if key == "conditions" || isRecord(key) {
			continue
		}
		result = worst(result, s.readPart(key, child(s.status, key)))
		for name, member := range members(s.status[key]) {
			if own := firstText(member, "name", "host"); own != "" {
				name = " " + own
			}
			result = worst(result, s.readPart(key+name, member))
		}
	}
	return result
}

func (s *subject) readPart(path string, part map[string]any) Reading {
	if all := parseConditions(part["conditions"]); len(all) > 0 {
		return s.readNested(path+": ", all)
	}
	inner := &subject{status: part, runsOnce: s.runsOnce}
	phase := firstText(part, "phase", "state", "status", "health")
	reading := worst(inner.readPhase("state", phase, true), inner.readCounters())
	if len(s.conditions) > 0 || firstText(s.status, phaseKeys...) != "" {
		// The object has conditions or a phase of its own, and they do not say that it is ready.
		reading = objection(reading)
	}
	return Reading{reading.State, "parts", path + ": " + inner.explain(reading).Message}
}

func (s *subject) readNested(where string, all conditions) Reading {
	inner := &subject{generation: s.generation, runsOnce: s.runsOnce, conditions: all}
	reading := inner.readAll()
	return Reading{reading.State, "nested conditions", where + reading.Message}
}
