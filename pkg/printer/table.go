package printer

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/kwait/kwait/pkg/resolver"
)

const (
	framePeriod = 100 * time.Millisecond
	// maxFinalRows bounds the finished rows that stay above the summary.
	maxFinalRows = 20

	eraseLine  = "\x1b[2K"
	eraseBelow = "\x1b[J"
	// A frame turns line wrapping off, so that a character which the terminal draws wider than expected cannot add a
	// line.
	beginFrame = "\x1b[?25l\x1b[?7l"
	endFrame   = "\x1b[?7h\x1b[?25h"
)

// IsTerminal reports whether w is a terminal that can move its cursor.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// NewTable keeps a table up to date in place, with unfinished rows first, and
// ends with the summary. Where [IsTerminal] is false it is [NewEvents].
func NewTable(w io.Writer, options Options) Printer {
	file, ok := w.(*os.File)
	if !ok || !IsTerminal(file) {
		return NewEvents(w, options)
	}
	return newTable(w, options, func() window {
		width, height, err := term.GetSize(int(file.Fd()))
		if err != nil || width == 0 || height == 0 {
			// The terminal of a container or a serial line may have no size.
			return window{width: 80, height: 24}
		}
		return window{width: width, height: height}
	})
}

func newTable(w io.Writer, options Options, measure func() window) Printer {
	t := &table{
		layout:  layout{options: options, colors: newPalette(options.Color), model: newTableModel(), start: time.Now()},
		measure: measure,
		earlier: newHistory(),
	}
	return (&stream{w: w, done: options.Done, render: t.render, tick: t.draw, period: framePeriod}).printer()
}

// table leaves the cursor on an empty line above the rows, not below them. So
// it need not know how many lines they take once a resize has reflowed them,
// and an echoed ^C or Enter lands on that line. Every frame restores the modes
// that it sets: the terminal is in order however the process ends.
type table struct {
	layout
	measure func() window
	earlier *history
	// above are notices and log lines. The next frame puts them above the table for good.
	above   []string
	shown   []string
	shownIn window
}

func (t *table) render(out *bytes.Buffer, event resolver.Event) error {
	t.model.update(event)
	switch event.Type {
	case resolver.ResourceEvent, resolver.PhaseEvent:
	case resolver.LogEvent:
		t.above = append(t.above, t.earlier.logLines(event.Log, t.colors)...)
	case resolver.NoticeEvent:
		t.earlier.notices[event.Notice] = true
		t.above = append(t.above, noticeLine(event.Notice, t.colors))
	case resolver.SummaryEvent:
		t.above = append(t.above, t.earlier.releaseRepeats(t.colors)...)
		t.erase(out)
		r := newReport(event, t.options)
		for _, line := range t.finishedRows(r, t.measure().width) {
			out.WriteString(line + "\n")
		}
		writeSummary(out, r, t.colors, t.earlier)
	}
	return nil
}

// erase removes the table and writes the waiting lines in its place.
func (t *table) erase(out *bytes.Buffer) {
	if t.shown != nil {
		// Erasing from the top left corner would make tmux save the screen in its history.
		out.WriteString("\r" + eraseLine + " " + eraseBelow + "\r")
	}
	for _, line := range t.above {
		out.WriteString(line + "\n")
	}
	t.shown, t.above = nil, nil
}

func (t *table) draw(out *bytes.Buffer) {
	size := t.measure()
	t.above = append(t.above, t.earlier.releaseRepeats(t.colors)...)
	if len(t.above) > 0 || size != t.shownIn {
		t.erase(out)
	}
	lines := t.frame(window{width: size.width, height: size.height - 1})
	if slices.Equal(lines, t.shown) {
		return
	}
	t.shown, t.shownIn = lines, size
	out.WriteString(beginFrame + "\r" + eraseLine)
	for _, line := range lines {
		out.WriteString("\r\n" + eraseLine + line)
	}
	out.WriteString(eraseBelow)
	if len(lines) > 0 {
		fmt.Fprintf(out, "\x1b[%dA", len(lines))
	}
	out.WriteString("\r" + endFrame)
}
