package printer

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// advance moves the fake clock on, and lets the timers do their work.
func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			out recorder
			w   wait
		)
		p := NewEvents(&out, Options{Deadline: time.Now().Add(5 * time.Minute)})
		send(t, p, w.changes(deployment("web", status.InProgress, "1 of 3 available"), selector(), assumed("x"))...)
		advance(flushDelay)
		expect(t, out.take(), `
    0s ○ InProgress  deployment/web in shop: 1 of 3 available
    0s ? NotFound    pod (app=web) in shop: 0 of 1 match
    0s ! Assumed     deployment/x in shop: no status
`)
		advance(29 * time.Second)
		expect(t, out.take(), "")
		advance(time.Second)
		expect(t, out.take(), "   30s still waiting for deployment/web in shop (1 of 3 available), pod (app=web) in shop (0 of 1 match); 1 of 3 ready, 4m30s left\n")

		matched, gone := selector(), deployment("x", status.Current, "left the selector")
		matched.Removed, gone.Removed = true, true
		send(t, p, notice("connection lost"))
		send(t, p, w.changes(matched, gone)...)
		advance(30 * time.Second)
		expect(t, out.take(), `
   30s ! Notice      connection lost
   30s - Matched     pod (app=web) in shop: enough objects match
   30s - Removed     deployment/x in shop: no longer counts
    1m still waiting for deployment/web in shop (1 of 3 available); 0 of 1 ready, 4m left
`)

		last := summary(resolver.OutcomeMet, time.Minute, ready("web", time.Minute))
		last.Summary.Notices = []string{"connection lost", "only in the summary"}
		send(t, p, w.change(ready("web", time.Minute)), last)
		expect(t, out.take(), `
    1m ✓ Current     deployment/web in shop: 3 of 3 available

! only in the summary
1 of 1 ready after 1m
`)
		advance(time.Hour)
		expect(t, out.take(), "")
	})
}

func TestReminderIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			out recorder
			w   wait
		)
		p := NewEvents(&out, Options{})
		send(t, p, w.changes(many(10_000, func(name string) result {
			return node(name, "b", status.InProgress, strings.Repeat("x", 500))
		})...)...)
		advance(time.Second)
		out.take()
		advance(reminderPeriod)
		got := out.take()
		if len(got) > 1000 {
			t.Errorf("%d bytes", len(got))
		}
		expectParts(t, got, "still waiting for node/app-0 (", " and 9997 more; 0 of 10000 ready\n", "✗ zone b: 0 of 10000 nodes ready\n")
		send(t, p, summary(resolver.OutcomeInterrupted, 0))
	})
}

func TestABurstTakesFewWritesOfWholeLines(t *testing.T) {
	for name, build := range map[string]constructor{"events": NewEvents, "json": NewJSON} {
		synctest.Test(t, func(t *testing.T) {
			var (
				out recorder
				w   wait
			)
			results := many(10_000, func(name string) result { return ready(name, 0) })
			send(t, build(&out, Options{}), append(w.changes(results...), summary(resolver.OutcomeMet, 0, results...))...)
			if len(out.writes) > 200 {
				t.Errorf("%s: %d writes", name, len(out.writes))
			}
			for _, write := range out.writes {
				if !strings.HasSuffix(write, "\n") {
					t.Fatalf("%s: a write ends inside a line", name)
				}
			}
			if lines := strings.Count(out.take(), "app-"); lines < len(results) {
				t.Errorf("%s: only %d lines", name, lines)
			}
		})
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// synctest fails this test if the timers outlive the error.
func TestAFailedWriteIsReportedAndNeedsNoSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewEvents(brokenWriter{}, Options{})
		send(t, p, notice("buffered"))
		advance(flushDelay)
		if err := p.Print(notice("next")); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAReportTellsOfAFailedWrite(t *testing.T) {
	if err := NewJUnit(brokenWriter{}, Options{}).Print(summary(resolver.OutcomeMet, 0)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkTenThousand(b *testing.B) {
	var w wait
	results := many(10_000, func(name string) result { return ready(name, time.Second) })
	events := append(w.changes(results...), summary(resolver.OutcomeMet, 0, results...))
	for name, build := range printers {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				send(b, build(io.Discard, Options{}), events...)
			}
		})
	}
}
