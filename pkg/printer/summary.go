package printer

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// The bounds of each list in a summary, however many resources there are.
const (
	maxExplained    = 10 // causes with their events and logs
	maxCauses       = 25
	maxNamesOfCause = 5
	maxSkipped      = 10
)

// The first cause must be on a screen of 80 by 24, above an error message and the prompt.
const (
	screenColumns = 80
	screenRows    = 22
)

// writeSummary puts what matters most last, since a log is read from its end. It leaves out what was already shown
// during the wait, and the error of a wait with no verdict, which the caller reports.
func writeSummary(out *bytes.Buffer, r *report, colors palette, earlier *history) {
	s := summaryWriter{report: r, colors: colors, earlier: earlier, logsTold: map[toldLog]bool{}}
	for _, line := range slices.Concat(s.skipped(), s.slowest(), s.notices(), s.warnings(), s.ending()) {
		out.WriteString(line + "\n")
	}
}

func noticeLine(notice string, colors palette) string {
	return colors.pending(warningMark) + " " + safe(notice)
}

// summaryWriter makes the lines of a summary. Ask for them in the order in which they are written.
type summaryWriter struct {
	report   *report
	colors   palette
	earlier  *history
	logsTold map[toldLog]bool
}

// toldLog is a log that the summary has shown. A workload may be a target, and beneath another target too.
type toldLog struct {
	workload resolver.ResourceIdentifier
	text     string
}

func (s summaryWriter) skipped() (lines []string) {
	shown, more := first(s.report.Skipped, maxSkipped)
	for _, skipped := range shown {
		name := withSource("skipped "+skipped.ResourceIdentifier.String(), skipped.Source)
		lines = append(lines, s.colors.faint(skippedMark+" "+safe(text.Join(name, skipped.Reason))))
	}
	return append(lines, andMore(more, "skipped")...)
}

func andMore(more int, what string) []string {
	if more == 0 {
		return nil
	}
	return []string{fmt.Sprintf("… and %d more %s; -o json lists them all", more, what)}
}

func (s summaryWriter) slowest() (lines []string) {
	heading := "slowest: "
	for _, line := range s.report.slowest() {
		lines = append(lines, heading+line)
		heading = strings.Repeat(" ", len(heading))
	}
	return lines
}

func (s summaryWriter) notices() (lines []string) {
	for _, notice := range s.report.Notices {
		if !s.earlier.hasNotice(notice) {
			lines = append(lines, noticeLine(notice, s.colors))
		}
	}
	return lines
}

func (s summaryWriter) warnings() []string {
	return s.list(groupByCause(findings(s.report.warned)), "with warnings")
}

// causes returns the groups of the unfinished resources, and of the failed.
func (s summaryWriter) causes() (unfinished, failed [][]finding) {
	open := slices.DeleteFunc(slices.Clone(s.report.unfinished), s.report.addsNothingToError)
	for _, group := range groupByCause(findings(slices.Concat(s.report.failed, open))) {
		if group[0][0].Status == status.Failed {
			failed = append(failed, group)
		} else {
			unfinished = append(unfinished, group)
		}
	}
	return unfinished, failed
}

// problems returns the lines of the unfinished resources, and then those of the failed ones.
func (s summaryWriter) problems() []string {
	unfinished, failed := s.causes()
	return append(s.list(unfinished, "unfinished"), s.list(failed, "failed")...)
}

// ending returns the problems and the totals. If the lines after the first cause would push it off the screen, that
// cause is moved to the end.
func (s summaryWriter) ending() []string {
	unfinished, failed := s.causes()
	trial := s
	trial.logsTold = maps.Clone(s.logsTold)
	above, fromFirst := trial.list(unfinished, "unfinished"), trial.list(failed, "failed")
	if len(failed) == 0 {
		above, fromFirst = nil, above
	}
	fromFirst = slices.Concat(fromFirst, s.zones(), s.totals())
	if fitsScreen(fromFirst) || len(failed)+len(unfinished) == 0 {
		return append(above, fromFirst...)
	}

	var firstCause []finding
	if len(failed) > 0 {
		firstCause, failed = failed[0], failed[1:]
	} else {
		// A resource with a faulty pod is a likelier root cause than one that waits for that pod, such as a Service.
		i := max(0, slices.IndexFunc(unfinished, func(group []finding) bool {
			return group[0][0].Diagnosis != nil && group[0][0].Diagnosis.Pod != ""
		}))
		firstCause = unfinished[i]
		unfinished = slices.Delete(unfinished, i, i+1)
	}
	return slices.Concat(s.list(unfinished, "unfinished"), s.list(failed, "failed"), s.zones(), s.lastScreen(firstCause))
}

// lastScreen explains a cause, and ends the summary. What does not fit beneath the headline goes above it.
func (s summaryWriter) lastScreen(group []finding) []string {
	e := s.explain(group[0])
	cause, _ := first(e.facts, 1)
	parts := [][]string{e.facts[len(cause):], e.logLines(), e.changes}
	var above []string
	for {
		screen := slices.Concat(s.headlines(group), indented(cause), indented(slices.Concat(parts...)), s.totals())
		if len(parts) > 0 && !fitsScreen(screen) {
			above, parts = append(above, parts[0]...), parts[1:]
			continue
		}
		if len(above) == 0 {
			return screen
		}
		heading := s.colors.strong(safe("details of " + label(group[0][0]) + ":"))
		return slices.Concat([]string{heading}, indented(above), screen)
	}
}

func fitsScreen(lines []string) bool {
	rows := 0
	for _, line := range lines {
		width := runewidth.StringWidth(safetext.Strip(line))
		rows += max(1, (width+screenColumns-1)/screenColumns)
	}
	return rows <= screenRows
}

// list writes each cause once, under the names that share it. The first few causes are explained in full.
func (s summaryWriter) list(groups [][]finding, what string) (lines []string) {
	shown, _ := first(groups, maxCauses)
	for i, group := range shown {
		lines = append(lines, s.headlines(group)...)
		if lead := group[0][0]; i < maxExplained || lead.Status == status.Current {
			lines = append(lines, indented(s.explain(group[0]).lines())...)
		} else {
			cause, _ := first(explain(lead).facts, 1)
			lines = append(lines, indented(cause)...)
		}
	}
	return append(lines, andMore(countResults(slices.Concat(groups[len(shown):]...)), what)...)
}

func countResults(all []finding) (count int) {
	for _, f := range all {
		count += len(f)
	}
	return count
}

// explain returns a finding's explanation, with a pointer in place of a log that has already been shown.
func (s summaryWriter) explain(f finding) explanation {
	e := f.explain()
	if len(e.logs) == 0 {
		return e
	}
	log := toldLog{diagnosed(f[0]), strings.Join(e.logs, "\n")}
	if s.logsTold[log] || s.earlier.hasLogsOf(f[0]) {
		e.referToLog("above")
	}
	s.logsTold[log] = true
	return e
}

func (s summaryWriter) headlines(group []finding) (lines []string) {
	shown, _ := first(group, maxNamesOfCause)
	var sign string
	for _, whole := range shown {
		for _, f := range whole.byStatus() {
			sign = s.colors.of(f[0].Status)(mark(f[0].Status))
			if f[0].Status == status.Current {
				sign = s.colors.pending(warningMark)
			}
			source := s.colors.faint(safe(withSource("", sourceOf(f[0]))))
			lines = append(lines, sign+" "+s.colors.strong(f.headline(s.report))+source)
			lines = append(lines, indented(f.contexts())...)
		}
	}
	if more := countResults(group[len(shown):]); more > 0 {
		lines = append(lines, fmt.Sprintf("%s and %d more like them", sign, more))
	}
	return lines
}

func (s summaryWriter) zones() (lines []string) {
	shown, more := first(s.report.zones, maxZones)
	for _, z := range shown {
		lines = append(lines, s.colors.of(z.status())(z.describe(s.report.options.goalAdjective())))
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more zones, none worse", more))
	}
	return lines
}

func (s summaryWriter) totals() (lines []string) {
	if s.report.suggestsSkip() {
		lines = append(lines, s.colors.faint(skipHint))
	}
	paint := s.colors.bad
	if s.report.Outcome == resolver.OutcomeMet {
		paint = s.colors.good
	}
	return append(lines, s.colors.strong(paint(s.report.totals())))
}
