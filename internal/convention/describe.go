package convention

import "strings"

// Describe gives the operator's own account of an object that a rule has
// judged. It prefers what the rule's expression names: a condition by its
// type, or a field by its value. It gives "" if the status tells nothing.
func Describe(object map[string]any, mentions func(literal string) bool, ready bool) string {
	s := newSubject(object, Options{IgnoreGeneration: true})
	var named []string
	for _, key := range keys(s.status) {
		if value := text(s.status, key); value != "" && mentions(value) {
			named = append(named, key+" is "+value)
		}
	}
	var others []string
	for _, c := range s.conditions {
		switch against := s.readCondition(c).State > Ready; {
		case !mentions(c.kind):
		case against != ready && (against || c.status == isTrue):
			named = append(named, c.String())
		default:
			others = append(others, c.String())
		}
	}
	reading := Read(object, Options{IgnoreGeneration: true})
	agrees := reading.State != Unrecognised && (reading.State == Ready) == ready
	switch {
	case len(named) > 0 && ready:
		return named[0]
	case len(named) > 0 && !(agrees && strings.Contains(reading.Message, named[0])):
		return s.explain(Reading{State: Waiting, Message: strings.Join(named[:min(2, len(named))], "; ")}).Message
	case agrees:
		return reading.Message
	case len(others) > 0:
		return others[0]
	case ready:
		return ""
	default:
		return noteIn(s.status)
	}
}

// Hold names a field of the spec that keeps the operator from acting, or gives "".
func Hold(object map[string]any) string {
	for _, key := range []string{"suspend", "suspended", "paused", "pause"} {
		if held, _ := child(object, "spec")[key].(bool); held {
			return "spec." + key + " is true"
		}
	}
	return ""
}
