package convention

import "strings"

// readAttachments reads the conditions that each parent or ancestor keeps for
// itself, as Gateway API policies have them.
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

// readParts is the last resort: conditions one level down, in a part of the
// status or in each entry of a list.
func (s *subject) readParts() Reading {
	var result Reading
	for _, key := range keys(s.status) {
		for _, part := range append(entries(s.status[key]), child(s.status, key)) {
			if all := parseConditions(part["conditions"]); len(all) > 0 {
				result = worst(result, s.readNested(strings.TrimSpace(key+" "+firstText(part, "name", "host"))+": ", all))
			}
		}
	}
	return result
}

func (s *subject) readNested(where string, all conditions) Reading {
	inner := &subject{generation: s.generation, runsOnce: s.runsOnce, conditions: all}
	reading := inner.readAll()
	return Reading{reading.State, "nested conditions", where + reading.Message}
}
