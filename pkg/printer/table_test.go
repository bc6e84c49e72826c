package printer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func TestTable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		s := newScreen(t, 80, 24)
		p := newTable(s, Options{Color: true, Deadline: time.Now().Add(5 * time.Minute)}, s.measure)
		send(t, p, w.changes(ready("api", 2*time.Second), selector(), deployment("db", status.InProgress, "0 of 1 available"), assumed("x"), crashing())...)
		advance(framePeriod)
		expect(t, s.text(), `

██████████▒▒▒▒▒▒░░░░░░░░░░  2 of 5 ready, 1 failed, 5m left
✗ deployment/web  container app is crash-looping in 3 of 3 new pods: exit code
                  1, 2 restarts
○ deployment/db   0 of 1 available
? pod (app=web)   0 of 1 match
! deployment/x    it has no status; write a rule
✓ deployment/api  3 of 3 available
`)
		advance(2 * framePeriod)
		if s.writes != 1 {
			t.Errorf("%d writes for one picture", s.writes)
		}

		matched := selector()
		matched.Removed = true
		send(t, p, notice("connection lost"), w.change(matched))
		s.resize(120, 5)
		advance(time.Second)
		expect(t, s.text(), `
! connection lost

███████████████▒▒▒▒▒▒▒▒░░░░░░░  2 of 4 ready, 1 failed, 4m59s left
✗ deployment/web  Failed        38s  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
○ deployment/db   InProgress         0 of 1 available
… and 2 more
`)

		s.resize(30, 5)
		advance(framePeriod)
		expect(t, s.text(), `
! connection lost

2 of 4 ready, 1 failed, 4m59…
✗ deplo…t/web  container app…
○ deplo…nt/db  0 of 1 availa…
… and 2 more
`)

		s.resize(80, 24)
		last := summary(resolver.OutcomeInterrupted, time.Second, ready("api", 0), deployment("db", status.InProgress, "0 of 1 available"))
		last.Summary.Notices = []string{"connection lost"}
		send(t, p, last)
		advance(time.Minute)
		expect(t, s.text(), `
! connection lost
✓ deployment/api  3 of 3 available
○ deployment/db in shop is not ready
  0 of 1 available
1 of 2 ready, interrupted after 1s
`)
	})
}

func TestAShortSelectorIsNotCountedAsAnObject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		s := newScreen(t, 80, 24)
		p := newTable(s, Options{}, s.measure)
		short := selector()
		short.Status = status.InProgress
		send(t, p, w.changes(ready("a", 0), short)...)
		advance(time.Second)
		expectParts(t, s.text(), "1 of 1 ready but too few match, 1s so far")
		short.Removed = true
		send(t, p, w.changes(deployment("b", status.InProgress, "starting"), short)...)
		advance(time.Second)
		expectParts(t, s.text(), "1 of 2 ready, 2s so far")
		send(t, p, summary(resolver.OutcomeInterrupted, 0))
	})
}

func TestASecondLineTakesTheRoomOfFinishedRowsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		s := newScreen(t, 60, 5)
		p := newTable(s, Options{}, s.measure)
		send(t, p, w.changes(crashing(), ready("a", 0), ready("b", 0))...)
		advance(time.Second)
		expectParts(t, s.text(), `
✗ deployment/web  container app is crash-looping in 3 of 3
                  new pods: exit code 1, 2 restarts
… and 2 more
`)
		send(t, p, w.change(deployment("a", status.InProgress, "starting")))
		advance(time.Second)
		expectParts(t, s.text(), `
✗ deployment/web  container app is crash-looping in 3 of 3…
○ deployment/a    starting
✓ deployment/b    3 of 3 available
`)
		send(t, p, summary(resolver.OutcomeInterrupted, 0))
	})
}

func TestTableShowsZonesAndWhatItHides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		s := newScreen(t, 60, 7)
		p := newTable(s, Options{}, s.measure)
		for i := range 8 {
			send(t, p, w.change(node(fmt.Sprint("n", i), string(rune('a'+i%2)), status.Current, "")))
		}
		w.counts.Add(status.Unknown)
		for i := 1; i < 8; i += 2 {
			send(t, p, w.change(node(fmt.Sprint("n", i), "b", status.InProgress, "silent")))
		}
		advance(time.Second)
		expect(t, s.text(), `

████████░░░░░░░░░░░  4 of 9 ready, 1s so far
✗ zone b: 0 of 4 nodes ready
✓ zone a: 4 of 4 nodes ready
○ node/n1  silent
○ node/n3  silent
… and 7 more, 2 unfinished, 1 not read yet
`)
		send(t, p, summary(resolver.OutcomeInterrupted, 0))
	})
}

// The screen does the checking.
func TestTableFitsEveryWindow(t *testing.T) {
	wide := deployment(strings.Repeat("準", 40), status.Failed, strings.Repeat("e\u0301🚀備", 80))
	wide.ResourceIdentifier.Namespace = "other"
	results := append(many(30, func(name string) result { return ready(name, time.Hour) }), wide, node("n", "準備", status.InProgress, ""))
	for _, width := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 21, 40, 41, 80, 99, 100, 101, 160} {
		for _, height := range []int{1, 2, 3, 4, 24, 50} {
			synctest.Test(t, func(t *testing.T) {
				var w wait
				s := newScreen(t, width, height)
				p := newTable(s, Options{Color: true}, s.measure)
				send(t, p, w.changes(results...)...)
				advance(time.Second)
				if width > 20 && height > 1 {
					expectParts(t, s.text(), "30 of 32 ready")
				}
				send(t, p, summary(resolver.OutcomeMet, 0))
				expect(t, s.text(), "nothing to wait for\n")
			})
		}
	}
}

func TestTableInAFileIsEvents(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	var w wait
	send(t, NewTable(file, Options{}), w.change(ready("web", 0)), summary(resolver.OutcomeMet, 0, ready("web", 0)))
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	expectParts(t, string(got), "✓ Current     deployment/web in shop")
}

// BenchmarkFrame changes one row and lays out a window that ten rows fill.
func BenchmarkFrame(b *testing.B) {
	for _, rows := range []int{10, 10_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			var w wait
			l := layout{colors: newPalette(true), model: newTableModel()}
			events := w.changes(many(rows, func(name string) result { return deployment(name, status.InProgress, "1 of 3 available") })...)
			for _, event := range events {
				l.model.update(event)
			}
			for b.Loop() {
				l.model.update(events[rows-1])
				l.frame(window{width: 160, height: 11})
			}
		})
	}
}
