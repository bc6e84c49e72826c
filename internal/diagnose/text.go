package diagnose

import (
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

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
		lines[i] = text.Clip(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// WithEvent adds an event to a message, unless that already says the same.
func WithEvent(message string, event *workload.Event) string {
	if strings.Contains(message, event.Message) {
		return message
	}
	return text.Join(message, event.Message)
}
