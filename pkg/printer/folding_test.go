package printer

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func existing(kind string, count int) []result {
	return many(count, func(name string) result {
		return result{
			ResourceIdentifier: target.ID{GroupKind: schema.GroupKind{Kind: kind}, Namespace: "shop", Name: name},
			Verdict:            status.Verdict{Status: status.Current, Message: "exists", Basis: status.BasisExists},
		}
	})
}

// expecting gives a wait whose counts already hold these resources, as a resolver's do.
func expecting(results []result) *wait {
	var w wait
	for _, r := range results {
		r.Status = status.Unknown
		w.change(r)
	}
	return &w
}

func withReason(r result, why string) result {
	r.Reason = why
	return r
}

// withChildren makes the last child the cause, if it has failed.
func withChildren(parent result, children ...result) result {
	parent.Children = &resolver.Children{Results: children}
	if last := &children[len(children)-1]; last.Status == status.Failed {
		parent.Cause = &resolver.Cause{Path: append([]resolver.ResourceIdentifier{last.ResourceIdentifier}, causePath(last)...)}
	}
	return parent
}

func TestObjectsThatOnlyExistShareALine(t *testing.T) {
	results := append(existing("ConfigMap", 30), existing("Secret", 3)...)
	results[0].Warning = "it is being deleted"
	results = append(results, ready("web", 0))
	last := summary(resolver.OutcomeMet, 0, results...)
	synctest.Test(t, func(t *testing.T) {
		expect(t, printed(t, NewEvents, Options{}, append(expecting(results).changes(results...), last)...), `
    0s ✓ Current     configmap/app-0 in shop: exists
    0s ✓ Current     deployment/web in shop: 3 of 3 available
    0s ✓ Current     32 objects exist: configmap (29), secret (3)

! configmap/app-0 in shop is ready
  it is being deleted
34 of 34 ready after 0s
`)
		s := newScreen(t, 80, 24)
		p := newTable(s, Options{}, s.measure)
		send(t, p, expecting(results).changes(results...)...)
		advance(framePeriod)
		const rows = "✓ 32 objects exist  configmap (29), secret (3)\n"
		expectParts(t, s.text(), "! configmap/app-0  it is being deleted\n"+rows)
		send(t, p, last)
		expectParts(t, s.text(), "✓ deployment/web  3 of 3 available\n"+rows+"! configmap/app-0 in shop is ready\n")
	})
	expectParts(t, printed(t, NewMarkdown, Options{}, last), "| 32 objects exist |  | `configmap (29), secret (3)` |")
	if lines := strings.Count(printed(t, NewJSON, Options{}, expecting(results).changes(results...)[0], last), "\n"); lines != 2 {
		t.Errorf("%d lines of JSON", lines)
	}
}

func TestAFoldedObjectThatChangesKeepsItsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		results := many(12, func(name string) result {
			return withReason(deployment(name, status.Current, "deleted"), reason.Deleted)
		})
		var out recorder
		w, p := expecting(results), NewEvents(&out, Options{})
		send(t, p, w.changes(results...)...)
		send(t, p, w.changes(deployment("app-0", status.InProgress, "still exists"), results[0])...)
		advance(releasePeriod)
		expect(t, out.take(), `
    0s ✓ Current     12 objects are deleted: deployment (12)
    0s ○ InProgress  deployment/app-0 in shop: still exists
    1s ✓ Current     deployment/app-0 in shop: deleted
`)
		send(t, p, summary(resolver.OutcomeMet, 0))
	})
}

func TestAResourceThatFlapsGetsAFewLinesAndThenACount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			out recorder
			w   wait
		)
		p := NewEvents(&out, Options{})
		for i := range 909 {
			send(t, p, w.change(deployment("web", status.InProgress, fmt.Sprint("refused ", i))))
			advance(23 * time.Millisecond)
		}
		send(t, p, w.changes(deployment("db", status.InProgress, "starting"), deployment("web", status.Failed, "gave up"))...)
		send(t, p, w.change(deployment("web", status.Failed, "gave up for good")))
		advance(failureDelay + releasePeriod)
		send(t, p, summary(resolver.OutcomeMet, 0))
		_, rest, _ := strings.Cut(out.take(), "refused 7\n")
		expect(t, rest, `
   10s ○ InProgress  deployment/web in shop: refused 434 (426 earlier changes not shown)
   20s ○ InProgress  deployment/web in shop: refused 869 (434 earlier changes not shown)
   21s ○ InProgress  deployment/db in shop: starting
   24s ✗ Failed      deployment/web in shop: gave up for good (39 earlier changes not shown)

nothing to wait for
`)
	})
}

func TestInnerStepsShowOnlyInTheJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		step := withReason(deployment("web", status.InProgress, "reading its scale"), reason.Reading)
		starting := deployment("web", status.InProgress, "starting")
		events := append(w.changes(step, starting, step, starting, step), summary(resolver.OutcomeMet, 0))
		expect(t, printed(t, NewEvents, Options{}, events...), `
    0s ○ InProgress  deployment/web in shop: starting

nothing to wait for
`)
		expectParts(t, printed(t, NewJSON, Options{}, events...), "reading its scale")

		s := newScreen(t, 80, 24)
		p := newTable(s, Options{}, s.measure)
		for i, want := range []string{"InProgress", "starting", "starting"} {
			send(t, p, events[i])
			advance(framePeriod)
			expectParts(t, s.text(), "○ deployment/web  "+want+"\n")
		}
		send(t, p, events[len(events)-1])
	})
}

func TestWarningsAndTheCauseAreData(t *testing.T) {
	app, db := ready("app", 0), ready("db", 0).ResourceIdentifier
	db.Namespace, db.Context = "data", "east"
	app.Warning = "it is paused; deployment/db: it runs nowhere"
	app.Warnings = &resolver.Warnings{Items: []resolver.Warning{
		{Code: "Status", About: app.ResourceIdentifier, Message: "it is paused"},
		{Code: "Drift", About: db, Message: "it runs\x1b[31m nowhere"},
	}}
	last := summary(resolver.OutcomeFailed, 0, app, withChildren(deployment("all", status.Failed, ""), crashing()))
	expectParts(t, printed(t, NewQuiet, Options{}, last),
		"\n  it is paused\n  deployment/db in data (context \"east\"): it runs nowhere\n")
	expectParts(t, printed(t, NewJSON, Options{}, last), `"warning":"`+app.Warning+`"`,
		`{"code":"Drift","message":"it runs nowhere","about":`+
			`{"group":"apps","kind":"Deployment","namespace":"data","name":"db","context":"east"}}`,
		`"causePath":[{"group":"apps","kind":"Deployment","namespace":"shop","name":"web"}]`)
}

func TestChildren(t *testing.T) {
	web := crashing()
	db := deployment("db", status.InProgress, "0 of 1 available")
	db.ResourceIdentifier.Namespace = "data"
	path := "deployment/api → deployment/web: " + web.Message
	family := func() resolver.ResourceResult {
		api := withChildren(deployment("api", status.Failed, "degraded; deployment/web: "+web.Message), web)
		return withChildren(deployment("all", status.Failed, "applied; "+path), ready("a", 0), db, api)
	}
	concluded := family()
	concluded.Diagnosis = new(*web.Diagnosis)
	concluded.Diagnosis.Cause = "deployment/all → " + path
	last := summary(resolver.OutcomeFailed, 0, concluded)
	web.Diagnosis = nil // Only the summary has one.
	parent := family()

	synctest.Test(t, func(t *testing.T) {
		var w wait
		expect(t, printed(t, NewEvents, Options{Once: true}, w.change(parent), last), `
    0s ○ InProgress  deployment/all in shop → deployment/db in data: 0 of 1 available

✗ deployment/all in shop failed (manifests/web.yaml:1)
  `+concluded.Diagnosis.Cause+`
  applied
  ├ ✗ deployment/api: degraded
  └ ○ deployment/db in data: 0 of 1 available
  pod/web-78bd9b98b8-9x6tv, last run:
    starting
    fatal: DATABASE_URL is not set
0 of 1 ready, 1 failed
`)
		s := newScreen(t, 60, 24)
		p := newTable(s, Options{}, s.measure)
		send(t, p, w.change(parent))
		advance(framePeriod)
		expectParts(t, s.text(), "0 of 1 ready", "\n  │ └ ✗ deployment/web: container app is crash-looping in …\n  └ ○ deployment/db in data: 0 of 1 available\n")
		s.resize(60, 7)
		advance(framePeriod)
		expectParts(t, s.text(), "\n  … and 2 more unfinished\n")
		send(t, p, last)
	})
	for _, build := range []constructor{NewJUnit, NewMarkdown, NewGitHub} {
		got := printed(t, build, Options{}, last)
		expectParts(t, got, "└ ○ deployment/db in data")
		if strings.Count(got, "DATABASE_URL") != 1 || strings.Contains(got, "deployment/a:") {
			t.Errorf("want the log once, and no finished child:\n%s", got)
		}
	}
	expectParts(t, printed(t, NewJSON, Options{}, last),
		`"children":[{"group":"apps","kind":"Deployment","namespace":"shop","name":"a","status":"Current"`,
		`"children":[{"group":"apps","kind":"Deployment","namespace":"shop","name":"web","status":"Failed"`)
}

func TestTheSkipHintIsOnlyForWhatMayNeverBeReady(t *testing.T) {
	noAddress := withReason(unschedulable(), reason.NoAddress)
	byName := noAddress
	byName.Source = target.Source{}
	for name, test := range map[string]struct {
		results []result
		want    bool
	}{
		"no load balancer":      {[]result{ready("a", 0), noAddress}, true},
		"nothing would be left": {[]result{noAddress}, false},
		"named by an argument":  {[]result{ready("a", 0), byName}, false},
		"a workload is stuck":   {[]result{ready("a", 0), noAddress, unschedulable()}, false},
		"another has failed":    {[]result{ready("a", 0), noAddress, crashing()}, false},
	} {
		got := printed(t, NewQuiet, Options{}, summary(resolver.OutcomeTimeout, 0, test.results...))
		if strings.Contains(got, skipHint) != test.want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestReportsNameTheCluster(t *testing.T) {
	options := Options{ContextName: "prod", Server: "https://admin:p@ss@cluster.invalid:6443/k8s"}
	last := summary(resolver.OutcomeMet, 0)
	expectParts(t, printed(t, NewJSON, options, last), `"context":"prod","server":"https://cluster.invalid:6443/k8s"`)
	expectParts(t, printed(t, NewMarkdown, options, last), "Cluster: `prod` at `https://cluster.invalid:6443/k8s`\n")
	expectParts(t, printed(t, NewJUnit, options, last),
		`<property name="context" value="prod">`, `<property name="server" value="https://cluster.invalid:6443/k8s">`)
}

// synctest fails this test if the timers outlive Done.
func TestAPrinterThatIsDoneWritesNothingMore(t *testing.T) {
	for _, name := range []string{"events", "table", "json"} {
		synctest.Test(t, func(t *testing.T) {
			var out recorder
			done := make(chan struct{})
			p := printers[name](&out, Options{Done: done})
			send(t, p, notice("first"))
			advance(time.Second)
			expectParts(t, out.take(), "first")
			send(t, p, notice("second"))
			close(done)
			advance(time.Hour)
			expect(t, out.take(), "")
		})
	}
}

func TestADroppedPrinterStops(t *testing.T) {
	for _, build := range printers {
		send(t, build(io.Discard, Options{}), notice("first"))
	}
	goleak.VerifyNone(t)

	ticking := &stream{w: io.Discard, render: func(*bytes.Buffer, resolver.Event) error { return nil }}
	ticking.tick, ticking.period = func(*bytes.Buffer) {}, time.Hour
	send(t, ticking.printer(), notice("first"))
	for deadline := time.Now().Add(time.Minute); !ticking.dropped.Load(); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("its timer keeps the printer alive")
		}
	}
	ticking.tickTimer.Stop()
	if ticking.onTickTimer(); ticking.tickTimer.Stop() {
		t.Error("it ticks on")
	}
}
