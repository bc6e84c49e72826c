package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// From this width there is room for a column with the status in words.
	wideWindow  = 100
	minBarWidth = 5
	maxBarWidth = 30
	timeWidth   = len("59m59s")
)

type window struct{ width, height int }

// layout fits the state of a wait into a window.
type layout struct {
	options Options
	colors  palette
	model   *tableModel
	start   time.Time
}

// frame returns at most size.height lines, each narrower than the window: a
// terminal may wrap, or erase, what is in its last column.
func (l layout) frame(size window) []string {
	if size.height < 1 {
		return nil
	}
	width := size.width - 1
	lines := []string{l.header(width)}
	shownZones, _ := first(l.model.zones.worstFirst(), min(maxZones, size.height/3))
	for _, z := range shownZones {
		lines = append(lines, l.colors.of(z.status())(fit(z.describe(l.options.goalAdjective()), width)))
	}
	room := size.height - len(lines)
	if room == 0 {
		return lines
	}
	return append(lines, l.body(width, room)...)
}

// body returns at most room lines: the rows that fit, the objects that share a line, and a count of the rest.
func (l layout) body(width, room int) []string {
	total, unfinished := l.model.counts.Total, l.model.unfinished()
	ranks := []rank{rankFailed, rankInProgress, rankNotFound, rankCurrent}
	var folded []string
	switch fold := &l.model.folded; {
	case fold.total < minFolded:
		ranks = append(ranks, rankFoldable)
	case room > unfinished+1:
		folded = []string{l.foldedRow(fold, width)}
		total, room = total-fold.total, room-1
	}

	// An unfinished row may get further lines at the cost of finished rows, but not of another unfinished row.
	wrap := 2*unfinished < room
	spare := room - unfinished - 1
	if wrap {
		spare -= unfinished
	}
	results := l.model.top(room, ranks...)
	rows := l.rows(results, width, wrap)
	for i, r := range results {
		for _, line := range tree(r, "", min(spare, maxTreeLines)) {
			rows[i] = append(rows[i], fit("  "+line, width))
			spare--
		}
	}
	if len(rows) < total || len(slices.Concat(rows...)) > room {
		for len(slices.Concat(rows...)) >= room {
			rows = rows[:len(rows)-1]
		}
	}
	lines := append(slices.Concat(rows...), folded...)
	if more := total - len(rows); more > 0 {
		unread := l.model.counts.Total - len(l.model.rows)
		rest := fmt.Sprintf("… and %d more", more) + andCount(unfinished-len(rows), "unfinished")
		lines = append(lines, l.colors.faint(fit(rest+andCount(unread, "not read yet"), width)))
	}
	return lines
}

func (l layout) foldedRow(folded *fold, width int) string {
	line := clippedLine{room: width}
	line.add(mark(status.Current), l.colors.good)
	line.add(" "+folded.headline()+"  ", nil)
	line.add(folded.kinds(), l.colors.faint)
	return line.String()
}

// header returns the progress bar, the counts and the time.
func (l layout) header(width int) string {
	counts := l.model.counts
	clock := cmp.Or(l.options.timeLeft(), wholeSeconds(time.Since(l.start))+" so far")
	text := progress(counts, l.model.shortSelectors, l.options.goalAdjective()) + ", " + clock
	size := min(maxBarWidth, width/3, width-len(text)-2)
	if size < minBarWidth || counts.Total == 0 {
		return l.colors.strong(fit(text, width))
	}
	done := size * counts.Current / counts.Total
	// Rounded up, so that one failure among thousands shows.
	failed := (size*counts.Failed + counts.Total - 1) / counts.Total
	return l.colors.good(strings.Repeat("█", done)) +
		l.colors.bad(strings.Repeat("▒", failed)) +
		l.colors.faint(strings.Repeat("░", max(size-done-failed, 0))) +
		"  " + l.colors.strong(text)
}

// finishedRows returns the rows that stay on the screen at the end, which are the ready ones with no warning. The
// summary shows the others.
func (l layout) finishedRows(r *report, windowWidth int) []string {
	width := windowWidth - 1
	hasWarning := func(result *resolver.ResourceResult) bool { return result.Warning != "" }
	kept, folded := foldMany(slices.DeleteFunc(slices.Clone(r.current), hasWarning))
	shown, more := first(kept, maxFinalRows)
	lines := slices.Concat(l.rows(shown, width, false)...)
	if folded.total > 0 {
		lines = append(lines, l.foldedRow(&folded, width))
	}
	if more > 0 {
		lines = append(lines, l.colors.faint(fit(fmt.Sprintf("… and %d more %s", more, l.options.goalAdjective()), width)))
	}
	return lines
}

// rows returns the lines of each result.
func (l layout) rows(results []*resolver.ResourceResult, width int, wrap bool) [][]string {
	contexts := padded(results, width/5, func(r *resolver.ResourceResult) string { return r.ResourceIdentifier.Context })
	names := padded(results, width*2/5, func(r *resolver.ResourceResult) string {
		if len(l.model.namespaces) > 1 {
			return text.JoinWith(" in ", bareLabel(r), r.ResourceIdentifier.Namespace)
		}
		return bareLabel(r)
	})
	rows := make([][]string, len(results))
	for i, r := range results {
		rows[i] = l.row(r, text.JoinWith("  ", contexts[i], names[i]), width, wrap)
	}
	return rows
}

// padded returns a column of safe cells, all of one width that is at most limit.
func padded(results []*resolver.ResourceResult, limit int, cellOf func(*resolver.ResourceResult) string) []string {
	cells, width := convert(convert(results, cellOf), safe), 0
	for _, cell := range cells {
		width = min(max(width, runewidth.StringWidth(cell)), limit)
	}
	return convert(cells, func(cell string) string { return runewidth.FillRight(fitMiddle(cell, width), width) })
}

func (l layout) row(r *resolver.ResourceResult, name string, width int, wrap bool) []string {
	sign, paint, text := mark(r.Status), l.colors.of(r.Status), message(r)
	if r.Status == status.Current && r.Warning != "" {
		sign, paint, text = warningMark, l.colors.pending, warnings(r)[0] // The summary has the other warnings.
	}
	if phase := presentPhase(r, time.Now()); phase != "" {
		text = strings.TrimPrefix(text+"; "+phase, "; ")
	}
	line := clippedLine{room: width}
	line.add(sign, paint)
	line.add(" "+name+"  ", nil)
	if width+1 >= wideWindow {
		var elapsed string
		if r.Status == status.Current || r.Status == status.Failed {
			elapsed = duration(r.Elapsed)
		}
		line.add(fmt.Sprintf("%-*s", statusWidth, safe(string(r.Status))), paint)
		line.add(fmt.Sprintf("%*s  ", timeWidth, elapsed), l.colors.faint)
	} else {
		text = cmp.Or(text, string(r.Status))
	}
	text = safe(text)
	if r.Status == status.Current {
		line.add(text, l.colors.faint)
		return []string{line.String()}
	}
	room := line.room
	if head, rest := breakLine(text, room); wrap && rest != "" {
		// What was harmless within a line may be a command at the start of one.
		return []string{line.String() + head, strings.Repeat(" ", width-room) + fit(safe(rest), room)}
	}
	line.add(text, nil)
	return []string{line.String()}
}

// breakLine cuts the text at the last space that fits. The rest is empty if the whole text fits, or no space does.
func breakLine(text string, width int) (head, rest string) {
	if runewidth.StringWidth(text) <= width {
		return text, ""
	}
	space := strings.LastIndexByte(runewidth.Truncate(text, width+1, ""), ' ')
	if space <= 0 {
		return text, ""
	}
	return text[:space], text[space+1:]
}

// clippedLine builds a line of limited width. It measures each part before colouring it, since escapes take no room.
type clippedLine struct {
	strings.Builder
	room int
}

func (c *clippedLine) add(text string, paint style) {
	text = fit(text, c.room)
	c.room -= runewidth.StringWidth(text)
	if paint != nil {
		text = paint(text)
	}
	c.WriteString(text)
}

func fit(text string, width int) string {
	if width < runewidth.StringWidth("…") {
		return ""
	}
	return runewidth.Truncate(text, width, "…")
}

// fitMiddle keeps the end of a name, which is where pods and nodes differ.
func fitMiddle(text string, width int) string {
	whole := runewidth.StringWidth(text)
	if whole <= width {
		return text
	}
	head := fit(text, (width+1)/2)
	return head + runewidth.TruncateLeft(text, whole-(width-runewidth.StringWidth(head)), "")
}
