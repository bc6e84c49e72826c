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

// history has the notices and log lines that a printer wrote during the wait, which the summary need not repeat. A nil
// history has none.
type history struct {
	notices map[string]bool
	logs    map[logKey][]string
	// runs has the latest run of each container. repeating are the runs that may have delayed lines.
	runs      map[runKey]*run
	repeating []*run
}

type runKey struct {
	logKey
	pod string
}

// run is one attempt of a container. Its lines are delayed while they repeat those of the attempt before.
type run struct {
	source        string
	attempt       int
	lines, before []string
	// shown counts the lines that have been written.
	shown int
}

// logKey leaves out the pod, since the pods of one workload tend to crash with the same log.
type logKey struct {
	workload  resolver.ResourceIdentifier
	container string
}

func newHistory() *history {
	return &history{notices: map[string]bool{}, logs: map[logKey][]string{}, runs: map[runKey]*run{}}
}

func (s *history) hasNotice(notice string) bool { return s != nil && s.notices[notice] }

// hasLogsOf reports whether each line of a diagnosis has been shown.
func (s *history) hasLogsOf(r *resolver.ResourceResult) bool {
	if s == nil || r.Diagnosis == nil || len(r.Diagnosis.Logs) == 0 {
		return false
	}
	lines := s.logs[logKey{diagnosed(r), r.Diagnosis.Container}]
	return !slices.ContainsFunc(r.Diagnosis.Logs, func(line string) bool { return !slices.Contains(lines, line) })
}

// logLines returns a container's line as safe lines such as "migrate-x7k2p #2 │ text", and remembers it.
func (s *history) logLines(line *resolver.LogLine, colors palette) []string {
	key := logKey{line.Workload, line.Container}
	s.logs[key] = append(s.logs[key], line.Text)
	if len(s.logs[key]) > rememberedLines {
		s.logs[key] = s.logs[key][1:]
	}

	var lines []string
	r := s.runs[runKey{key, line.Pod}]
	if r == nil || r.attempt != line.Attempt {
		next := &run{source: logSource(line), attempt: line.Attempt}
		if r != nil {
			lines, next.before = r.release(colors), r.lines
			s.repeating = append(s.repeating, next)
		}
		r, s.runs[runKey{key, line.Pod}] = next, next
	}
	if at := len(r.lines); r.shown == 0 && line.Omitted == 0 && at < len(r.before) && r.before[at] == line.Text {
		r.lines = append(r.lines, line.Text)
		return lines
	}
	lines = append(lines, r.release(colors)...)
	if len(r.lines) < rememberedLines {
		r.lines = append(r.lines, line.Text)
		r.shown++
	}
	if line.Omitted > 0 {
		omitted := text.Count(line.Omitted, "line")
		lines = append(lines, colors.faint(r.source+" … "+omitted+" left out, as they came too fast"))
	}
	return append(lines, r.line(line.Text, colors))
}

func logSource(line *resolver.LogLine) string {
	source := line.Pod
	if line.Container != line.Workload.Name {
		source += "/" + line.Container
	}
	context := fitMiddle(safe(line.Workload.Context), maxLogPrefix)
	source = text.JoinWith(" ", context, fitMiddle(safe(source), maxLogPrefix))
	if line.Attempt > 1 {
		source += fmt.Sprintf(" #%d", line.Attempt)
	}
	return source
}

func (r *run) line(content string, colors palette) string {
	return text.JoinWith(" ", colors.faint(r.source+" │"), safe(content))
}

// release returns the delayed lines, or one line in their place if they repeat the whole of the attempt before.
func (r *run) release(colors palette) []string {
	held := r.lines[r.shown:]
	r.shown = len(r.lines)
	if len(held) > 0 && len(held) == len(r.before) {
		return []string{colors.faint(r.source + " … the same " + text.Count(len(held), "line") + " as the run before")}
	}
	return convert(held, func(content string) string { return r.line(content, colors) })
}

// releaseRepeats returns the delayed lines of all runs. Call it now and then, since no event says that a run has ended.
func (s *history) releaseRepeats(colors palette) (lines []string) {
	for _, r := range s.repeating {
		lines = append(lines, r.release(colors)...)
	}
	s.repeating = nil
	return lines
}
