package printer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/text"
)

// Mermaid refuses a chart of more than 50,000 characters.
const (
	chartTargets = 5
	chartPhases  = 12
	chartText    = 60
)

// writeTimeline draws the phases of the slowest targets as a Gantt chart, whose axis is the time since the start.
func writeTimeline(out *bytes.Buffer, r *report) {
	var chart strings.Builder
	name, bars := r.namer(), 0
	for _, result := range slowestFirst(withTimelines(slices.Concat(r.failed, r.unfinished, r.current)), chartTargets) {
		source := timed(result)
		spans := longestSpans(r.spans(source))
		if len(spans) > 0 {
			fmt.Fprintf(&chart, "  section %s\n", mermaidText(name(source)))
		}
		for i, s := range spans {
			if s.length() >= time.Second {
				bars++
			}
			var tag string
			if i == len(spans)-1 && !slices.Contains(r.current, result) {
				tag = "crit, "
			}
			fmt.Fprintf(&chart, "  %s %s :%s%s, %s\n",
				duration(s.length()), mermaidText(s.what), tag, chartTime(s.start), chartTime(s.end))
		}
	}
	if bars < 2 { // A chart is of use only with two bars that are wide enough to see.
		return
	}
	axis := "%M:%S"
	if r.Elapsed >= time.Hour {
		axis = "%H:%M"
	}
	fmt.Fprintf(out, "### Timeline\n\n```mermaid\ngantt\n  dateFormat YYYY-MM-DD HH:mm:ss.SSS\n  axisFormat %s\n"+
		"  todayMarker off\n%s```\n\n", axis, chart.String())
}

// longestSpans drops the shortest spans until the rest fit in a chart, and keeps their order.
func longestSpans(spans []span) []span {
	for len(spans) > chartPhases {
		shortest := 0
		for i, s := range spans {
			if s.length() < spans[shortest].length() {
				shortest = i
			}
		}
		spans = slices.Delete(spans, shortest, shortest+1)
	}
	return spans
}

// chartTime counts from a midnight. With no zone, it reads the same in every browser.
func chartTime(sinceStart time.Duration) string {
	return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(sinceStart).Format("2006-01-02 15:04:05.000")
}

// mermaidText writes all but plain characters as entity codes, which cannot end a name, a line or the fence.
func mermaidText(untrusted string) string {
	var escaped strings.Builder
	for _, r := range text.ClipTo(safe(untrusted), chartText) {
		isPlain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune(" ./-", r)
		if isPlain {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
