package printer

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func withSkipped(event resolver.Event, names ...string) resolver.Event {
	for _, name := range names {
		event.Summary.Skipped = append(event.Summary.Skipped, skipped(name))
	}
	return event
}

func withError(event resolver.Event, text string) resolver.Event {
	event.Summary.Error = errors.New(text)
	return event
}

func TestSummary(t *testing.T) {
	paused := ready("paused", 0)
	paused.Warning = "it is paused"
	otherLogs := crashing()
	otherLogs.ResourceIdentifier.Name, otherLogs.Diagnosis.Logs = "api", []string{"panic"}
	unread := deployment("web", status.Unknown, "not read")
	unread.Reason = reason.NotRead
	unreadable := deployment("web", status.Unknown, "")
	unreadable.Error = errors.New("forbidden")
	alive := deployment("web", status.InProgress, "")
	alive.Diagnosis = &status.Diagnosis{Cause: "container app is not ready", Pod: "web-0", Logs: []string{"starting"}}
	elsewhere, tooFew, unmatched := ready("a", 10*time.Second), selector(), selector()
	elsewhere.ResourceIdentifier.Namespace = "other"
	tooFew.Status, unmatched.Status = status.InProgress, status.Current

	for name, c := range map[string]struct {
		options Options
		event   resolver.Event
		want    string
	}{
		"failure": {event: summary(resolver.OutcomeFailed, 38*time.Second, ready("a", 0), crashing()), want: `
✗ deployment/web in shop failed after 38s (manifests/web.yaml:1)
  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  pod/web-78bd9b98b8-9x6tv, last run:
    starting
    fatal: DATABASE_URL is not set
1 of 2 ready, 1 failed
`},
		"the same crash with other logs is another cause": {event: summary(resolver.OutcomeFailed, 0, otherLogs, crashing()), want: `
✗ deployment/api in shop failed after 38s (manifests/web.yaml:1)
  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  pod/web-78bd9b98b8-9x6tv, last run:
    panic
✗ deployment/web in shop failed after 38s (manifests/web.yaml:1)
  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  pod/web-78bd9b98b8-9x6tv, last run:
    starting
    fatal: DATABASE_URL is not set
0 of 2 ready, 2 failed
`},
		"timeout": {event: summary(resolver.OutcomeTimeout, 5*time.Minute, unschedulable()), want: `
○ deployment/db in shop is not ready after 5m (db.yaml:7)
  1 of 1 new pods cannot be scheduled
  0 of 1 available
  it asks for 64 CPUs
  event FailedScheduling on pod/db-0, 4 times: Insufficient cpu
0 of 1 ready, timed out after 5m
`},
		"a single look does not time out": {options: Options{Once: true}, event: summary(resolver.OutcomeTimeout, time.Second, selector()), want: `
? pod (app=web) in shop has no match
  0 of 1 match
0 of 1 ready
`},
		"success with reservations": {event: withSkipped(summary(resolver.OutcomeMet, 70*time.Second,
			paused, assumed("x"), ready("a", 2500*time.Millisecond), ready("b", 70*time.Second), ready("c", time.Second), ready("d", 12*time.Second)), "lb"), want: `
- skipped service/lb in shop (lb.yaml:3): kwait/skip is set
slowest: deployment/b 1m10s
         deployment/d 12s
! deployment/x in shop is assumed ready
  it has no status; write a rule
! deployment/paused in shop is ready
  it is paused
6 of 6 ready after 1m10s, 1 assumed, 1 skipped
`},
		"all skipped": {event: withSkipped(summary(resolver.OutcomeMet, 0), "a", "b"), want: `
- skipped service/a in shop (lb.yaml:3): kwait/skip is set
- skipped service/b in shop (lb.yaml:3): kwait/skip is set
nothing was checked: all 2 targets were skipped
`},
		"the slowest of several namespaces": {event: summary(resolver.OutcomeMet, 20*time.Second, ready("a", 20*time.Second), elsewhere), want: `
slowest: deployment/a in shop 20s
         deployment/a in other 10s
2 of 2 ready after 20s
`},
		"a container that still runs": {options: Options{Once: true}, event: summary(resolver.OutcomeTimeout, 0, alive), want: `
○ deployment/web in shop is not ready
  container app is not ready
  pod/web-0, log so far:
    starting
0 of 1 ready
`},
		"too few matches": {options: Options{Once: true}, event: summary(resolver.OutcomeTimeout, 0, ready("a", 0), tooFew), want: `
○ pod (app=web) in shop has too few matches
  0 of 1 match
1 of 1 ready but too few match
`},
		"no cluster": {event: withError(summary(resolver.OutcomeError, 0, unread, unread), "no cluster"), want: "0 of 2 ready, no verdict\n"},
		"no match to delete": {
			options: Options{Goal: target.Goal{For: []string{"delete"}}},
			event:   summary(resolver.OutcomeMet, 0, unmatched), want: "nothing matches, which counts as deleted\n",
		},
		"no targets": {event: summary(resolver.OutcomeMet, 0), want: "nothing to wait for\n"},
		"deletion": {
			options: Options{Goal: target.Goal{For: []string{"delete"}}},
			event:   summary(resolver.OutcomeInterrupted, 12*time.Second, ready("a", 0), deployment("b", status.Terminating, "finalizer x")), want: `
○ deployment/b in shop is still being deleted
  finalizer x
1 of 2 deleted, interrupted after 12s
`},
		"no verdict": {event: withError(summary(resolver.OutcomeError, 0, unreadable), "the caller prints this"), want: `
? deployment/web in shop has no verdict
  forbidden
0 of 1 ready, no verdict
`},
		"one zone down": {options: Options{Once: true}, event: summary(resolver.OutcomeTimeout, 0,
			node("n1", "a", status.Current, ""), node("n2", "b", status.InProgress, "the kubelet is silent"),
			node("n3", "b", status.InProgress, "the kubelet is silent"), node("n4", "", status.Current, ""),
			node("n5", "c", status.Current, ""), node("n6", "c", status.InProgress, "no network")), want: `
○ node/n2 is not ready
○ node/n3 is not ready
  the kubelet is silent
○ node/n6 is not ready
  no network
✗ zone b: 0 of 2 nodes ready
○ zone c: 1 of 2 nodes ready
✓ no zone: 1 of 1 node ready
✓ zone a: 1 of 1 node ready
3 of 6 ready
`},
		"nodes with no zones": {event: summary(resolver.OutcomeMet, time.Hour, node("n", "", status.Current, "")), want: "1 of 1 ready after 1h\n"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, printed(t, NewEvents, c.options, c.event), c.want)
		})
	}
}

func TestSummarySaysASharedCauseOnce(t *testing.T) {
	results := many(10_000, func(name string) result { return deployment(name, status.Failed, "quota exceeded") })
	got := printed(t, NewQuiet, Options{Once: true}, summary(resolver.OutcomeFailed, 0, results...))
	expect(t, got, `
✗ deployment/app-0 in shop failed
✗ deployment/app-1 in shop failed
✗ deployment/app-2 in shop failed
✗ deployment/app-3 in shop failed
✗ deployment/app-4 in shop failed
✗ and 9995 more like them
  quota exceeded
0 of 10000 ready, 10000 failed
`)
}

func TestSummaryOfManyCausesIsBounded(t *testing.T) {
	results := many(10_000, func(name string) result {
		r := crashing()
		r.Diagnosis.Logs = []string{name, strings.Repeat("é", 5000)}
		return r
	})
	got := printed(t, NewQuiet, Options{}, summary(resolver.OutcomeFailed, 0, results...))
	if lines := strings.Count(got, "\n"); lines > 100 || len(got) > 30_000 {
		t.Errorf("%d lines, %d bytes", lines, len(got))
	}
	expectParts(t, got, "é...\n", "… and 9974 more failed")
}

func TestQuietSaysNothingOnSuccess(t *testing.T) {
	var w wait
	expect(t, printed(t, NewQuiet, Options{}, w.change(assumed("a")), notice("x"), summary(resolver.OutcomeMet, 0, assumed("a"))), "")
}

func TestColorFollowsTheOptionAlone(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	event := summary(resolver.OutcomeFailed, 0, crashing())
	expectParts(t, printed(t, NewQuiet, Options{Color: true}, event), "\x1b[31m✗\x1b[0m")
	if got := printed(t, NewQuiet, Options{}, event); strings.Contains(got, "\x1b") {
		t.Errorf("colour in %q", got)
	}
}
