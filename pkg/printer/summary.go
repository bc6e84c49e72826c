package printer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// The bounds of each list in a summary, however many resources there are.
const (
	maxExplained    = 10 // causes with their events and logs
	maxCauses       = 25
	maxNamesOfCause = 5
)

// writeSummary puts what matters most last, since a log is read from its end.
// It leaves out what was shown as it came, and the error of a wait with no
// verdict, which is the caller's to report.
func writeSummary(out *bytes.Buffer, r *report, colors palette, earlier *history) {
	s := summaryWriter{out: out, report: r, colors: colors, earlier: earlier}
	for _, skipped := range r.Skipped {
		name := withSource("skipped "+skipped.ResourceIdentifier.String(), skipped.Source)
		s.line(colors.faint(skippedMark + " " + safe(text.Join(name, skipped.Reason))))
	}
	heading := "slowest: "
	for _, line := range r.slowest() {
		s.line(heading + line)
		heading = strings.Repeat(" ", len(heading))
	}
	for _, notice := range r.Notices {
		if !earlier.hasNotice(notice) {
			s.line(noticeLine(notice, colors))
		}
	}
	s.warnings()
	s.problems()
	s.zones()
	if r.suggestsSkip() {
		s.line(colors.faint(skipHint))
	}
	totals := colors.bad
	if r.Outcome == resolver.OutcomeMet {
		totals = colors.good
	}
	s.line(colors.strong(totals(r.totals())))
}

func noticeLine(notice string, colors palette) string {
	return colors.pending(warningMark) + " " + safe(notice)
}

type summaryWriter struct {
	out     *bytes.Buffer
	report  *report
	colors  palette
	earlier *history
}

func (s summaryWriter) line(content string) {
	s.out.WriteString(content)
	s.out.WriteByte('\n')
}

func (s summaryWriter) warnings() {
	s.list(s.report.warned, "with warnings")
}

func (s summaryWriter) problems() {
	s.list(slices.DeleteFunc(slices.Clone(s.report.unfinished), s.report.addsNothingToError), "unfinished")
	s.list(s.report.failed, "failed")
}

// list writes each cause once, under the names that share it. The first few
// causes are explained in full.
func (s summaryWriter) list(results []*resolver.ResourceResult, what string) {
	groups, _ := first(groupByCause(results), maxCauses)
	left := len(results)
	for i, group := range groups {
		left -= len(group)
		s.headlines(group)
		facts, logs := explain(group[0])
		switch {
		case group[0].Status == status.Current:
			facts = warnings(group[0])
		case i >= maxExplained:
			facts, _ = first(facts, 1)
			logs = nil
		case s.earlier.hasLogsOf(group[0]):
			facts[len(facts)-1] += " see its log above"
			logs = nil
		}
		for _, fact := range facts {
			s.line("  " + fact)
		}
		for _, log := range logs {
			s.line("    " + log)
		}
	}
	if left > 0 {
		s.line(fmt.Sprintf("… and %d more %s; -o json lists them all", left, what))
	}
}

func (s summaryWriter) headlines(group []*resolver.ResourceResult) {
	shown, more := first(group, maxNamesOfCause)
	var sign string
	for _, r := range shown {
		sign = s.colors.of(r.Status)(mark(r.Status))
		if r.Status == status.Current {
			sign = s.colors.pending(warningMark)
		}
		s.line(sign + " " + s.colors.strong(s.report.headline(r)) + s.colors.faint(safe(withSource("", r.Source))))
	}
	if more > 0 {
		s.line(fmt.Sprintf("%s and %d more like them", sign, more))
	}
}

func (s summaryWriter) zones() {
	shown, more := first(s.report.zones, maxZones)
	for _, z := range shown {
		s.line(s.colors.of(z.status())(z.describe(s.report.options.goalWord())))
	}
	if more > 0 {
		s.line(fmt.Sprintf("… and %d more zones, none worse", more))
	}
}
