package printer

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// phase goes by seconds from now. With a negative end it lasts.
func phase(name, subject string, start, end int) resolver.Phase {
	p := resolver.Phase{Name: name, Subject: subject, Start: time.Now().Add(time.Duration(start) * time.Second)}
	if end >= 0 {
		p.End = time.Now().Add(time.Duration(end) * time.Second)
	}
	return p
}

func timeline(pod string, phases ...resolver.Phase) *resolver.Timeline {
	return &resolver.Timeline{Pod: pod, Phases: phases}
}

func withPhases(r result, phases ...resolver.Phase) result {
	r.Timeline = timeline("web-1", phases...)
	return r
}

func startedNow(last resolver.Event) resolver.Event {
	last.Summary.Start = time.Now()
	return last
}

func slowPull() result {
	return withPhases(ready("web", 230*time.Second),
		phase("starting", "", -2, 3), phase("pulling", "shop/web:2", 3, 225), phase("readiness", "", 225, 230))
}

func TestTheSummaryNamesWhatDominated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := withPhases(ready("web", 5*time.Second), phase("pulling", "x", -300, 1), phase("readiness", "", 1, 5))
		oneOfMany := withPhases(ready("web", time.Minute), phase("initializing", "schema", 10, 19))
		parent := withChildren(ready("app", 231*time.Second), ready("quick", time.Second), slowPull())
		stuck := withPhases(deployment("web", status.InProgress, "0 of 1"), phase("scheduling", "", 0, -1))
		stuck.Elapsed = time.Minute
		for want, only := range map[string]result{
			"deployment/web 3m50s: 3m42s pulling shop/web:2":                          slowPull(),
			"deployment/web 5s: 4s waiting to be ready":                               late,
			"deployment/web 1m: 9s running init container schema, in its slowest pod": oneOfMany,
			"deployment/app 3m51s: 3m42s pulling shop/web:2, in deployment/web":       parent,
			"deployment/web 1m: 1m waiting to be scheduled":                           stuck,
		} {
			outcome := resolver.OutcomeMet
			if only.Status != status.Current {
				outcome = resolver.OutcomeTimeout
			}
			output := printed(t, NewEvents, Options{}, startedNow(summary(outcome, only.Elapsed, only)))
			expectParts(t, output, "slowest: "+want+"\n")
		}
	})
}

func TestTimingsThatTellNothingAreLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := ready("web", time.Minute)
		service.ResourceIdentifier.GroupKind = skipped("web").ResourceIdentifier.GroupKind
		noSecret := withPhases(deployment("web", status.InProgress, "no secret"),
			phase("scheduling", "", 0, 2), phase("starting", "", 2, -1))
		noSecret.Elapsed = time.Minute
		quick := withPhases(ready("web", 2*time.Second), phase("pulling", "x", 0, 1), phase("readiness", "", 1, 2))
		for name, last := range map[string]resolver.Event{
			"two seconds":      summary(resolver.OutcomeMet, 2*time.Second, quick, ready("a", 0)),
			"a Service":        summary(resolver.OutcomeMet, time.Minute, service, ready("a", 0)),
			"a missing Secret": summary(resolver.OutcomeTimeout, time.Minute, noSecret, ready("a", 0)),
			"a late Secret":    summary(resolver.OutcomeMet, time.Minute, withPhases(ready("web", time.Minute), phase("starting", "", 0, 60))),
		} {
			got := printed(t, NewEvents, Options{}, startedNow(last)) + printed(t, NewMarkdown, Options{}, last)
			if strings.Contains(got, "lowest") || strings.Contains(got, "gantt") {
				t.Errorf("%s:\n%s", name, got)
			}
		}
		oneBar := startedNow(summary(resolver.OutcomeMet, time.Minute, withPhases(ready("web", time.Minute), phase("pulling", "x", 0, 60))))
		if got := printed(t, NewMarkdown, Options{}, oneBar); !strings.Contains(got, "1m pulling x") || strings.Contains(got, "gantt") {
			t.Errorf("want the time, and no chart:\n%s", got)
		}
		if phase := presentPhase(&noSecret, time.Now().Add(time.Minute)); phase != "" {
			t.Errorf("progress names %q", phase)
		}
	})
}

func TestProgressNamesALastingPhase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out, lines recorder
		var w wait
		s := newScreen(t, 80, 24)
		starting := deployment("web", status.InProgress, "0 of 1 available")
		first := w.change(starting)
		next := w.change(withPhases(starting, phase("pulling", "shop/web:2", 0, -1)))
		next.Type = resolver.PhaseEvent
		all := []Printer{NewEvents(&out, Options{}), newTable(s, Options{}, s.measure), NewJSON(&lines, Options{})}
		for _, p := range all {
			send(t, p, first, next)
		}
		advance(40 * time.Second)
		expect(t, out.take(), `
    0s ○ InProgress  deployment/web in shop: 0 of 1 available
    3s ○ InProgress  deployment/web in shop: pulling shop/web:2 for 3s
   30s still waiting for deployment/web in shop (0 of 1 available; pulling shop/web:2 for 30s); 0 of 1 ready
`)
		expectParts(t, s.text(), "○ deployment/web  0 of 1 available; pulling shop/web:2 for 40s\n")
		if written := lines.take(); strings.Count(written, "\n") != 1 {
			t.Errorf("a phase alone made a line of JSON:\n%s", written)
		}
		for _, p := range all {
			send(t, p, summary(resolver.OutcomeInterrupted, 0))
		}
	})
}

func TestProgressNamesNoPhaseOfACrashLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out recorder
		var w wait
		looping := withReason(deployment("web", status.InProgress, "container app crashed"), reason.CrashLoopBackOff)
		p := NewEvents(&out, Options{})
		send(t, p, w.change(withPhases(looping, phase("readiness", "", 0, -1))))
		advance(40 * time.Second)
		expect(t, out.take(), `
    0s ○ InProgress  deployment/web in shop: container app crashed
   30s still waiting for deployment/web in shop (container app crashed); 0 of 1 ready
`)
		send(t, p, summary(resolver.OutcomeInterrupted, 0))
	})
}

func TestReportsHaveThePhases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		last := startedNow(summary(resolver.OutcomeMet, 230*time.Second, slowPull()))
		expectParts(t, printed(t, NewMarkdown, Options{}, last), `
  section deployment/web
  3s starting :2000-01-01 00:00:00.000, 2000-01-01 00:00:03.000
  3m42s pulling shop/web#58;2 :2000-01-01 00:00:03.000, 2000-01-01 00:03:45.000
  5s waiting to be ready :2000-01-01 00:03:45.000, 2000-01-01 00:03:50.000
`+"```")
		expectParts(t, printed(t, NewJSON, Options{}, last), `"timeline":{"pod":"web-1","phases":[`,
			`{"name":"pulling","subject":"shop/web:2","start":"2000-01-01T00:00:03.000Z",`+
				`"end":"2000-01-01T00:03:45.000Z","elapsed":222}`)
	})
}

func TestHostileTextStaysTextInAChart(t *testing.T) {
	const words = `([A-Za-z0-9 ./-]|#\d+;)+`
	inert := regexp.MustCompile(`^  (section ` + words + `|\d` + words + ` :(crit, )?[-\d :.,]+)$`)
	eachHostileOutput(t, "markdown", func(t *testing.T, output string) {
		_, chart, _ := strings.Cut(output, "  todayMarker off\n")
		chart, _, _ = strings.Cut(chart, "\n```\n\n### Targets")
		for line := range strings.SplitSeq(chart, "\n") {
			if !inert.MatchString(line) {
				t.Errorf("not inert: %q", line)
			}
		}
	})
}

func TestAStallIsNamed(t *testing.T) {
	for cause, want := range map[error]string{
		resolver.StallError{For: 30 * time.Second}: "0 of 1 ready, stalled: nothing has made progress for 30s\n",
		context.DeadlineExceeded:                   "0 of 1 ready, timed out after 1m\n",
	} {
		last := summary(resolver.OutcomeTimeout, time.Minute, unschedulable())
		last.Summary.Error = cause
		expectParts(t, printed(t, NewQuiet, Options{}, last), want)
	}
}
