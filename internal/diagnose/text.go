package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxText   = 1000
	maxListed = 5
)

// Brief puts a message from the cluster on one line of bounded length.
func Brief(text string) string {
	return Clip(strings.Join(strings.Fields(text), " "))
}

// Clip bounds the length of a line.
func Clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}

// LogLines gives the last lines of a container's log, each of bounded length.
func LogLines(log string, limit int) []string {
	log = strings.TrimRight(log, "\r\n")
	// The kubelet sends this in place of the log of a run that it has removed.
	if log == "" || strings.HasPrefix(log, "unable to retrieve container logs for ") {
		return nil
	}
	lines := strings.Split(log, "\n")
	lines = lines[max(len(lines)-limit, 0):]
	for i, line := range lines {
		lines[i] = Clip(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// WithEvent adds an event to a message, unless that already says the same.
func WithEvent(message string, event *Event) string {
	if strings.Contains(message, event.Message) {
		return message
	}
	return Join(message, event.Message)
}

// Join puts the parts that are not empty together, each leading to the next.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Count gives "1 pod" or "3 pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Duration gives "90s" as "1m30s", but an hour as "1h".
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// list gives the first few names, sorted and with no repeats.
func list(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= maxListed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
