package printer

import (
	"fmt"
	"slices"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
)

const (
	maxLogPrefix = 40
	// This many of a container's lines are remembered, to be left out of the summary.
	rememberedLines = 200
)

// history is what a printer has written as it came, and the summary need not repeat. nil has shown nothing.
type history struct {
	notices map[string]bool
	logs    map[logKey][]string
}

// logKey leaves out the pod: those of one workload tend to crash with the same words.
type logKey struct {
	workload  resolver.ResourceIdentifier
	container string
}

func newHistory() *history { return &history{notices: map[string]bool{}, logs: map[logKey][]string{}} }

func (s *history) hasNotice(notice string) bool { return s != nil && s.notices[notice] }

// hasLogsOf tells whether each line of a diagnosis has been shown.
func (s *history) hasLogsOf(r *resolver.ResourceResult) bool {
	if s == nil || r.Diagnosis == nil || len(r.Diagnosis.Logs) == 0 {
		return false
	}
	lines := s.logs[logKey{diagnosed(r), r.Diagnosis.Container}]
	return !slices.ContainsFunc(r.Diagnosis.Logs, func(line string) bool { return !slices.Contains(lines, line) })
}

// logLines gives a container's line as safe lines such as "migrate-x7k2p #2 │ text", and remembers it.
func (s *history) logLines(line *resolver.LogLine, colors palette) []string {
	key := logKey{line.Workload, line.Container}
	s.logs[key] = append(s.logs[key], line.Text)
	if len(s.logs[key]) > rememberedLines {
		s.logs[key] = s.logs[key][1:]
	}

	source := line.Pod
	if line.Container != line.Workload.Name {
		source += "/" + line.Container
	}
	source = fitMiddle(safe(source), maxLogPrefix)
	if line.Attempt > 1 {
		source += fmt.Sprintf(" #%d", line.Attempt)
	}
	var lines []string
	if line.Omitted > 0 {
		lines = append(lines, colors.faint(source+" … "+text.Count(line.Omitted, "line")+" left out, as they came too fast"))
	}
	return append(lines, text.JoinWith(" ", colors.faint(source+" │"), safe(line.Text)))
}
