package printer

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func logEvent(line resolver.LogLine) resolver.Event {
	return resolver.Event{Type: resolver.LogEvent, Time: time.Now(), Log: &line}
}

func webLine(container string, attempt int, text string) resolver.Event {
	return logEvent(resolver.LogLine{
		Workload: crashing().ResourceIdentifier, Pod: "web-1", Container: container, Attempt: attempt,
		Time: time.Now(), Text: text,
	})
}

func TestLogLinesScrollAboveTheTable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		s := newScreen(t, 80, 24)
		p := newTable(s, Options{}, s.measure)
		change := w.change(deployment("web", status.InProgress, "0 of 1 available"))
		send(t, p, change)
		advance(framePeriod)
		flood := webLine("web", 2, "row 9")
		flood.Log.Omitted, flood.Counts = 8, change.Counts
		send(t, p, webLine("schema", 1, "\x1b[31mred"), flood)
		advance(framePeriod)
		expect(t, s.text(), `
web-1/schema │ red
web-1 #2 … 8 lines left out, as they came too fast
web-1 #2 │ row 9

░░░░░░░░░░░░░░░░░░░░░░░░░░  0 of 1 ready, 0s so far
○ deployment/web  0 of 1 available
`)
		send(t, p, webLine("web", 2, "last"), summary(resolver.OutcomeInterrupted, 0))
		expectParts(t, s.text(), "row 9\nweb-1 #2 │ last\n")
	})
}

func TestACrashIsNotPrintedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crashing()
		web.Diagnosis.Container = "app"
		last := summary(resolver.OutcomeFailed, time.Minute, web)
		start, end := webLine("app", 1, "starting"), webLine("app", 1, "fatal: DATABASE_URL is not set")
		expectParts(t, printed(t, NewEvents, Options{}, start, end, last),
			"    0s web-1/app │ fatal: DATABASE_URL is not set\n", ", last run: see its log above\n0 of 1")
		expectParts(t, printed(t, NewEvents, Options{}, start, last), "last run:\n    starting\n    fatal")
		expectParts(t, printed(t, NewJSON, Options{}, end, last), `"logs":["starting",`,
			`"log":{"group":"apps","kind":"Deployment","namespace":"shop","name":"web","pod":"web-1",`+
				`"container":"app","attempt":1,"time":"2000-01-01T00:00:00.000Z","text":"fatal: DATABASE_URL is not set"}`)
	})
}

func TestARunThatRepeatsTheOneBeforeIsOneLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []resolver.Event
		for i, run := range [][]string{{"a", "b"}, {"a", "b"}, {"a", "b"}, {"a", "c"}, {"a"}} {
			for _, line := range run {
				events = append(events, webLine("web", i+1, line))
			}
		}
		expect(t, printed(t, NewEvents, Options{}, append(events, summary(resolver.OutcomeMet, 0))...), `
    0s web-1 │ a
    0s web-1 │ b
    0s web-1 #2 … the same 2 lines as the run before
    0s web-1 #3 … the same 2 lines as the run before
    0s web-1 #4 │ a
    0s web-1 #4 │ c
    0s web-1 #5 │ a

nothing to wait for
`)
	})
}

func TestTheLogOfATargetThatIsAlsoAChildIsShownOnce(t *testing.T) {
	web := crashing()
	last := summary(resolver.OutcomeFailed, 0, release(web), web)
	if got := printed(t, NewQuiet, Options{}, last); strings.Count(got, "DATABASE_URL") != 1 {
		t.Errorf("got\n%s", got)
	}
}

func TestAChildsPodIsNamedWithItsNamespace(t *testing.T) {
	child := crashing()
	parent := withChildren(deployment("app", status.Failed, "deployment/web: "+child.Message), child)
	parent.ResourceIdentifier.Namespace = "argocd"
	parent.Diagnosis = new(*child.Diagnosis)
	parent.Diagnosis.Cause = "deployment/app → deployment/web: " + child.Diagnosis.Cause
	expectParts(t, printed(t, NewQuiet, Options{}, summary(resolver.OutcomeFailed, time.Minute, parent)),
		"pod/web-78bd9b98b8-9x6tv in shop, last run:")
}
