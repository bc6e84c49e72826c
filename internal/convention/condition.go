package convention

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// condition is an entry of status.conditions, in any of the shapes in use.
type condition struct {
	kind, reason, message string
	// status is "True", "False" or "Unknown".
	status string
	// otherStatus is the status as the operator wrote it if that is none of those three, such as "Degraded".
	otherStatus string
	generation  int64
	changed     time.Time
}

const (
	isTrue    = "True"
	isFalse   = "False"
	isUnknown = "Unknown"
)

// conditions has one entry for each type.
type conditions []condition

// parseConditions takes a list, or a map by type, and keeps the newest entry of each type. Some operators append a true
// condition for each state that they enter; of such a log it keeps only the newest entry.
func parseConditions(value any) conditions {
	var latest conditions
	var newest condition
	hasRepeats, allTrue := false, true
	indexOf := map[string]int{}
	for _, c := range conditionEntries(value) {
		i, seen := indexOf[c.kind]
		hasRepeats = hasRepeats || (seen && toneOfName(c.kind) != neutral)
		allTrue = allTrue && c.status == isTrue
		if !c.changed.Before(newest.changed) {
			newest = c
		}
		switch {
		case c.kind == "":
		case !seen:
			indexOf[c.kind] = len(latest)
			latest = append(latest, c)
		case !c.changed.Before(latest[i].changed):
			latest[i] = c
		}
	}
	if hasRepeats && allTrue && !latest.hasTroubleAt(newest) {
		return conditions{newest}
	}
	return latest
}

func conditionEntries(value any) []condition {
	var all []condition
	for _, entry := range entries(value) {
		all = append(all, parseCondition(text(entry, "type"), entry))
	}
	byType, _ := value.(map[string]any)
	for _, kind := range keys(byType) {
		if entry := child(byType, kind); entry != nil {
			all = append(all, parseCondition(kind, entry))
		}
	}
	return all
}

// hasTroubleAt tells that a condition such as Failed or Degraded was written at the same moment as c. The two then
// describe the object together, and are not entries of a log.
func (all conditions) hasTroubleAt(c condition) bool {
	return !c.changed.IsZero() && slices.ContainsFunc(all, func(other condition) bool {
		return other.kind != c.kind && other.changed.Equal(c.changed) && toneOfName(other.kind) == bad
	})
}

// withoutPastPhases drops start-up conditions, such as Pending, from a log of true conditions whose last entry is the
// present phase.
func (all conditions) withoutPastPhases(phase string) conditions {
	endsInPhase := len(all) > 0 && strings.EqualFold(all[len(all)-1].kind, phase)
	if !endsInPhase || slices.ContainsFunc(all, func(c condition) bool { return c.status != isTrue }) {
		return all
	}
	return slices.DeleteFunc(all, func(c condition) bool {
		return !strings.EqualFold(c.kind, phase) && hasWord(c.kind, startupWords...)
	})
}

func parseCondition(kind string, entry map[string]any) condition {
	c := condition{kind: kind, status: isUnknown}
	c.reason, c.message = firstText(entry, "reason"), firstText(entry, "message")
	value, isBoolean := truth(entry["status"])
	switch {
	case isBoolean && value:
		c.status = isTrue
	case isBoolean:
		c.status = isFalse
	case entry["status"] == nil && toneOfName(kind) == bad:
		// Some operators list a problem, with no status, for as long as it lasts.
		c.status = isTrue
	default:
		c.otherStatus = firstText(entry, "status")
	}
	c.generation, _ = number(entry["observedGeneration"])
	c.changed, _ = time.Parse(time.RFC3339, firstText(entry, "lastUpdateTime", "lastTransitionTime"))
	return c
}

// Conditions gives the entries of status.conditions as they are.
func Conditions(object map[string]any) []map[string]any {
	return entries(child(object, "status")["conditions"])
}

// WithTextStatuses gives the object with "True" and "False" in place of booleans
// as the statuses of its conditions. It copies what it changes.
func WithTextStatuses(object map[string]any) map[string]any {
	list := Conditions(object)
	if !slices.ContainsFunc(list, hasBooleanStatus) {
		return object
	}
	fixed := make([]any, len(list))
	for i, entry := range list {
		if hasBooleanStatus(entry) {
			entry = maps.Clone(entry)
			entry["status"] = parseCondition("", entry).status
		}
		fixed[i] = entry
	}
	object, status := maps.Clone(object), maps.Clone(child(object, "status"))
	object["status"], status["conditions"] = status, fixed
	return object
}

func hasBooleanStatus(entry map[string]any) bool {
	_, isBool := entry["status"].(bool)
	return isBool
}

func (all conditions) find(kind string) (condition, bool) {
	i := slices.IndexFunc(all, func(c condition) bool { return strings.EqualFold(c.kind, kind) })
	if i < 0 {
		return condition{}, false
	}
	return all[i], true
}

// brief gives the form "Ready=False".
func (c condition) brief() string {
	return c.kind + "=" + cmp.Or(c.otherStatus, c.status)
}

// String gives the form "Ready=False (Reason): message".
func (c condition) String() string {
	result := c.brief()
	if c.reason != "" && c.reason != c.kind && c.reason != c.message {
		result += " (" + c.reason + ")"
	}
	if c.message != "" {
		result += ": " + c.message
	}
	return result
}
