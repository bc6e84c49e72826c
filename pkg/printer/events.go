package printer

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	reminderPeriod  = 30 * time.Second
	reminderNames   = 3
	reminderMessage = 200
)

// NewEvents writes a line for each change, a reminder of what is unfinished
// every 30 seconds, and then the summary. It suits a log.
func NewEvents(w io.Writer, options Options) Printer {
	e := &events{
		options: options,
		colors:  newPalette(options.Color),
		start:   time.Now(),
		board:   newBoard(),
		noticed: map[string]bool{},
	}
	return &stream{w: w, render: e.render, tick: e.remind, period: reminderPeriod}
}

type events struct {
	options Options
	colors  palette
	start   time.Time
	board   *board
	noticed map[string]bool
	begun   bool
}

func (e *events) render(out *bytes.Buffer, event resolver.Event) error {
	e.board.update(event)
	switch event.Type {
	case resolver.ResourceEvent:
		e.writeResource(out, event.Time, event.EventResource)
	case resolver.NoticeEvent:
		e.noticed[event.Notice] = true
		e.writeLine(out, event.Time, e.colors.pending(column(warningMark, "Notice")), safe(event.Notice))
	case resolver.SummaryEvent:
		if e.begun {
			out.WriteByte('\n')
		}
		writeSummary(out, newReport(event, e.options), e.colors, e.noticed)
	}
	return nil
}

func (e *events) writeResource(out *bytes.Buffer, at time.Time, r *resolver.ResourceResult) {
	var state string
	switch {
	case r.Removed && isSelector(r):
		e.writeLine(out, at, e.colors.faint(column(skippedMark, "Matched")), safe(label(r)+": enough objects match"))
		return
	case r.Removed:
		// Its last message would read as the reason.
		e.writeLine(out, at, e.colors.faint(column(skippedMark, "Removed")), safe(label(r)+": no longer counts"))
		return
	case isAssumed(r):
		state = e.colors.pending(column(warningMark, "Assumed"))
	default:
		state = e.colors.of(r.Status)(column(mark(r.Status), safe(string(r.Status))))
	}
	e.writeLine(out, at, state, safe(join(": ", label(r), message(r))))
}

func (e *events) writeLine(out *bytes.Buffer, at time.Time, state, text string) {
	e.begun = true
	fmt.Fprintf(out, "%6s %s\n", wholeSeconds(at.Sub(e.start)), join(" ", state, text))
}

func column(mark, word string) string {
	return mark + " " + word + strings.Repeat(" ", max(statusWidth-len(word), 0))
}

// remind keeps a quiet log alive, and tells its reader what holds up the wait.
func (e *events) remind(out *bytes.Buffer) {
	counts := e.board.counts
	var names []string
	for _, r := range e.board.top(reminderNames, rankMoving, rankAbsent) {
		name := label(r)
		if text := message(r); text != "" {
			name += " (" + clip(text, reminderMessage) + ")"
		}
		names = append(names, name)
	}
	what := strings.Join(names, ", ")
	switch more := counts.Total - counts.Current - counts.Failed - len(names); {
	case len(names) == 0:
		what = "the cluster to answer"
	case more > 0:
		what += fmt.Sprintf(" and %d more", more)
	}
	word := e.options.goalWord()
	now := time.Now()
	e.writeLine(out, now, "", safe("still waiting for "+what)+"; "+join(", ", progress(counts, e.board.short, word), e.options.timeLeft()))
	shown, _ := first(e.board.zones.worstFirst(), reminderNames)
	for _, z := range shown {
		if z.status() != status.Current {
			e.writeLine(out, now, "", e.colors.of(z.status())(z.text(word)))
		}
	}
}
