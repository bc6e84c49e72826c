package printer

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// releasePeriod is how often delayed lines are checked, and written if they are due.
	releasePeriod = time.Second
	// In a wait for no more than maxUnfoldedWait resources, each keeps its own line.
	maxUnfoldedWait = 10
	// A failure's line is delayed by failureDelay. A failure usually ends the wait sooner, and is then told only once,
	// in the summary.
	failureDelay = 3 * time.Second

	reminderPeriod  = 30 * time.Second
	reminderNames   = 3
	reminderMessage = 200

	timeColumn = 6
)

// NewEvents writes a line for each change of a target or a child, each phase that lasts and each line of a container, a
// reminder of what is unfinished every 30 seconds, and then the summary. It suits a log: many objects that only exist
// or are gone share a line, a resource that keeps changing gets a few lines and then a count, and a failure that ends
// the wait is told only in the summary.
func NewEvents(w io.Writer, options Options) Printer {
	l := &eventLog{
		options:   options,
		colors:    newPalette(options.Color),
		start:     time.Now(),
		model:     newTableModel(),
		earlier:   newHistory(),
		named:     map[namedPhase]bool{},
		throttles: map[lineKey]*throttle{},
		children:  map[rowKey]map[resolver.ResourceIdentifier]childState{},
		failureAt: map[lineKey]int{},
		isFolding: map[rowKey]bool{},
	}
	return (&stream{w: w, done: options.Done, render: l.render, tick: l.tick, period: releasePeriod}).printer()
}

type eventLog struct {
	options Options
	colors  palette
	start   time.Time
	model   *tableModel
	earlier *history
	named   map[namedPhase]bool
	begun   bool
	ticks   int

	children map[rowKey]map[resolver.ResourceIdentifier]childState
	// failures are the delayed lines of failed resources. failureAt has the index of each.
	failures  []failure
	failureAt map[lineKey]int

	throttles map[lineKey]*throttle
	// throttled are the throttles with a delayed change. folding are the results that wait for the next tick, when they
	// may share a line.
	throttled []*throttle
	folding   []*resolver.ResourceResult
	isFolding map[rowKey]bool
}

// lineKey is what a line is about: a target, or one resource beneath it.
type lineKey struct {
	row  rowKey
	last resolver.ResourceIdentifier
}

func (l lineage) key() lineKey { return lineKey{keyOf(l[0]), l.last().ResourceIdentifier} }

type failure struct {
	path lineage
	at   time.Time
}

func (l *eventLog) render(out *bytes.Buffer, event resolver.Event) error {
	l.model.update(event)
	switch event.Type {
	case resolver.ResourceEvent:
		// A parent's line comes before its children's, unless it says that the parent has finished.
		r := event.EventResource
		if !isEnd(r) {
			l.noteChange(out, event.Time, lineage{r})
		}
		l.noteChildren(out, event.Time, r)
		if isEnd(r) {
			l.noteChange(out, event.Time, lineage{r})
		}
	case resolver.PhaseEvent:
	case resolver.LogEvent:
		l.writeLogs(out, event.Time, l.earlier.logLines(event.Log, l.colors))
	case resolver.NoticeEvent:
		l.earlier.notices[event.Notice] = true
		l.writeLine(out, event.Time, l.colors.pending(column(warningMark, "Notice")), safe(event.Notice))
	case resolver.SummaryEvent:
		l.writeLogs(out, time.Now(), l.earlier.releaseRepeats(l.colors))
		l.releaseFolded(out, time.Now())
		l.releaseThrottled(out, time.Now(), true)
		if l.begun {
			out.WriteByte('\n')
		}
		writeSummary(out, newReport(event, l.options), l.colors, l.earlier)
	}
	return nil
}

func (l *eventLog) tick(out *bytes.Buffer) {
	now := time.Now()
	l.writeLogs(out, now, l.earlier.releaseRepeats(l.colors))
	l.releaseFailures(out, now, func(f failure) bool { return now.Sub(f.at) >= failureDelay })
	l.releaseFolded(out, now)
	l.releaseThrottled(out, now, false)
	l.namePhases(out, now)
	l.ticks++
	if l.ticks%int(reminderPeriod/releasePeriod) == 0 {
		l.remind(out, now)
	}
}

func (l *eventLog) writeLogs(out *bytes.Buffer, at time.Time, lines []string) {
	for _, line := range lines {
		l.writeLine(out, at, "", line)
	}
}

type namedPhase struct {
	row   rowKey
	phase string
}

// namePhases writes a line for a phase that lasts, once, for the resources that have been unfinished longest.
func (l *eventLog) namePhases(out *bytes.Buffer, now time.Time) {
	for _, r := range l.model.top(maxUnfoldedWait, rankInProgress) {
		phase, lasts := lastingPhase(r, now)
		if key := (namedPhase{keyOf(r), phase.String()}); lasts && !l.named[key] {
			l.named[key] = true
			name := lineage(slices.Compact([]*resolver.ResourceResult{r, timed(r)})).String()
			l.writeLine(out, now, l.state(r.Status), safe(text.Join(name, presentPhase(r, now))))
		}
	}
}

func (l *eventLog) noteChange(out *bytes.Buffer, at time.Time, path lineage) {
	r := path.last()
	// A parent whose message only repeats a child's gets no line, since that child has one.
	if isStillReading(r) || r.Cause != nil && !isEnd(r) && !r.Removed && ownMessage(r) == "" {
		return
	}
	i, isWaiting := l.failureAt[path.key()]
	switch {
	case r.Status == status.Failed && !r.Removed && isWaiting:
		l.failures[i].path = path
	case r.Status == status.Failed && !r.Removed:
		l.failureAt[path.key()], l.failures = len(l.failures), append(l.failures, failure{path, at})
	default:
		if isWaiting { // The summary will not tell of a failure that has healed.
			l.releaseFailures(out, at, func(f failure) bool { return f.path.key() == path.key() })
		}
		l.show(out, at, path)
	}
}

// releaseFailures writes the waiting failures that are due.
func (l *eventLog) releaseFailures(out *bytes.Buffer, now time.Time, isDue func(failure) bool) {
	waiting := l.failures
	l.failures = nil
	clear(l.failureAt)
	for _, f := range waiting {
		if isDue(f) {
			l.show(out, now, f.path)
		} else {
			l.failureAt[f.path.key()], l.failures = len(l.failures), append(l.failures, f)
		}
	}
}

// show writes a line, unless it would repeat the last one, or is throttled or folded.
func (l *eventLog) show(out *bytes.Buffer, at time.Time, path lineage) {
	r, key := path.last(), path.key()
	if l.isFolding[key.row] {
		l.releaseFolded(out, at)
	}
	t := l.throttles[key]
	if t == nil {
		t = &throttle{}
		// Most resources are ready when first read and stay so, and need no throttle to be kept.
		if r.Status != status.Current {
			l.throttles[key] = t
		}
	}
	if r.Removed && !isSelector(r) {
		delete(l.throttles, key)
	}

	state, description := l.describe(path)
	switch {
	case t.held == nil && state+description == t.lastShown:
	case !t.allows(at) && !t.isFirstEnd(r):
		if t.held == nil {
			l.throttled = append(l.throttled, t)
		}
		t.held = path
		t.changes++
	case len(path) == 1 && isFoldable(r) && l.model.counts.Total > maxUnfoldedWait:
		l.folding, l.isFolding[key.row] = append(l.folding, r), true
		t.noteShown(r, state+description, at)
	default:
		l.writeLine(out, at, state, withHiddenChanges(description, t.changes))
		t.noteShown(r, state+description, at)
	}
}

// releaseThrottled writes the latest change of each resource that may have a line again, or of all.
func (l *eventLog) releaseThrottled(out *bytes.Buffer, now time.Time, all bool) {
	for _, t := range l.throttled {
		if t.held != nil && (all || t.allows(now)) {
			state, description := l.describe(t.held)
			l.writeLine(out, now, state, withHiddenChanges(description, t.changes-1))
			t.noteShown(t.held.last(), state+description, now)
		}
	}
	l.throttled = slices.DeleteFunc(l.throttled, func(t *throttle) bool { return t.held == nil })
}

func withHiddenChanges(description string, changes int) string {
	if changes == 0 {
		return description
	}
	return description + " (" + text.Count(changes, "earlier change") + " not shown)"
}

func (l *eventLog) releaseFolded(out *bytes.Buffer, now time.Time) {
	kept, folded := foldMany(l.folding)
	for _, r := range kept {
		state, description := l.describe(lineage{r})
		l.writeLine(out, now, state, description)
	}
	if folded.total > 0 {
		l.writeLine(out, now, l.state(status.Current), folded.String())
	}
	l.folding = nil
	clear(l.isFolding)
}

// describe returns the status column of a result, and its safe text.
func (l *eventLog) describe(path lineage) (state, description string) {
	r := path.last()
	switch {
	case r.Removed && isSelector(r):
		return l.colors.faint(column(skippedMark, "Matched")), safe(label(r) + ": enough objects match")
	case r.Removed:
		// The resource's last message is left out, since it would read as the reason for the removal.
		return l.colors.faint(column(skippedMark, "Removed")), safe(label(r) + ": no longer counts")
	case isAssumed(r):
		state = l.colors.pending(column(warningMark, "Assumed"))
	default:
		state = l.state(r.Status)
	}
	return state, safe(text.Join(path.String(), ownMessage(r)))
}

func (l *eventLog) state(s status.Status) string {
	return l.colors.of(s)(column(mark(s), safe(string(s))))
}

func (l *eventLog) writeLine(out *bytes.Buffer, at time.Time, state, description string) {
	l.begun = true
	fmt.Fprintf(out, "%*s %s\n", timeColumn, wholeSeconds(at.Sub(l.start)), text.JoinWith(" ", state, description))
}

func column(mark, name string) string {
	return mark + " " + name + strings.Repeat(" ", max(statusWidth-len(name), 0))
}

// remind writes what the wait is still waiting for. That also keeps a CI runner from ending a step that seems silent.
func (l *eventLog) remind(out *bytes.Buffer, now time.Time) {
	counts := l.model.counts
	var names []string
	for _, r := range l.model.top(reminderNames, rankInProgress, rankNotFound) {
		name := label(r)
		if why := text.Clauses(text.ClipTo(message(r), reminderMessage), presentPhase(r, now)); why != "" {
			name += " (" + why + ")"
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
	adjective := l.options.goalAdjective()
	totals := text.JoinWith(", ", progress(counts, l.model.shortSelectors, adjective), l.options.timeLeft())
	l.writeLine(out, now, "", text.Clauses(safe("still waiting for "+what), totals))
	shown, _ := first(l.model.zones.worstFirst(), reminderNames)
	for _, z := range shown {
		if z.status() != status.Current {
			l.writeLine(out, now, "", l.colors.of(z.status())(z.describe(adjective)))
		}
	}
}
