package printer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// release stands as its first unfinished child does, and speaks for it.
func release(children ...result) result {
	r := result{
		ResourceIdentifier: target.HelmRelease("shop", "shop").ID, Children: &resolver.Children{Results: slices.Clone(children)},
		Verdict: status.Verdict{Status: status.Current, Message: "deployed"},
	}
	if i := slices.IndexFunc(children, func(child result) bool { return child.Status != status.Current }); i >= 0 {
		child := children[i]
		r.Status, r.Message, r.Elapsed = child.Status, bareLabel(&child)+": "+child.Message, child.Elapsed
		r.Cause = &resolver.Cause{Path: []target.ID{child.ResourceIdentifier}}
		if child.Diagnosis != nil {
			r.Diagnosis = new(*child.Diagnosis)
			r.Diagnosis.Cause = "release/shop → " + r.Message
		}
	}
	return r
}

func TestALogHasTheChildThatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		pending := func(name, message string) result { return deployment(name, status.InProgress, message) }
		done := release(append(existing("ConfigMap", 3), ready("web", 0), ready("db", 0))...)
		events := w.changes(
			release(ready("quick", 0), pending("web", "0 of 3"), pending("db", "0 of 1"), pending("mute", "")),
			release(ready("quick", 0), pending("web", "1 of 3"), pending("db", "0 of 1")),
			release(ready("quick", 0), ready("web", 0), pending("db", "0 of 1")),
			done)
		expect(t, printed(t, NewEvents, Options{}, append(events, summary(resolver.OutcomeMet, 0, done))...), `
    0s ○ InProgress  release/shop in shop → deployment/web: 0 of 3
    0s ○ InProgress  release/shop in shop → deployment/db: 0 of 1
    0s ○ InProgress  release/shop in shop → deployment/web: 1 of 3
    0s ✓ Current     release/shop in shop → deployment/web: 3 of 3 available
    0s ✓ Current     release/shop in shop → deployment/db: 3 of 3 available
    0s ✓ Current     release/shop in shop: deployed

1 of 1 ready after 0s, 5 objects checked
`)
		crowd := release(many(500, func(name string) result { return pending(name, "0 of 1") })...)
		got := printed(t, NewEvents, Options{}, w.change(crowd), w.change(crowd), summary(resolver.OutcomeMet, 0))
		expectParts(t, got, "app-9: 0 of 1\n    0s               release/shop in shop: and changes to 490 more objects\n\n")
	})
}

func TestAFailureIsToldOnceUnlessTheWaitGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		failed := release(crashing())
		got := printed(t, NewEvents, Options{}, w.change(failed), summary(resolver.OutcomeFailed, 0, failed))
		if strings.Count(got, "crash-looping") != 1 {
			t.Errorf("got\n%s", got)
		}

		var out recorder
		p := NewEvents(&out, Options{})
		send(t, p, w.changes(failed, deployment("db", status.Failed, "lost"), ready("db", 0))...)
		advance(failureDelay)
		expect(t, out.take(), `
    0s ✗ Failed      deployment/db in shop: lost
    0s ✓ Current     deployment/db in shop: 3 of 3 available
    3s ✗ Failed      release/shop in shop → deployment/web: `+crashing().Message+`
    3s ✗ Failed      release/shop in shop
`)
		send(t, p, summary(resolver.OutcomeMet, 0))
	})
}

func TestJUnitHasACaseForEachWorkloadBeneathAParent(t *testing.T) {
	failed := release(append(existing("ConfigMap", 2), ready("api", 0), crashing(), ready("named", 0))...)
	got := printed(t, NewJUnit, Options{}, summary(resolver.OutcomeFailed, 0, failed, ready("named", 0)))
	expectParts(t, got, `tests="4" failures="2" errors="0"`,
		`<testcase name="release/shop in shop → deployment/api" classname="apps.Deployment" time="0.000"></testcase>`,
		"see its log in the test case release/shop in shop → deployment/web", "fatal: DATABASE_URL")

	passed := withChildren(ready("app", 0), deployment("leftover", status.InProgress, "does not count"))
	expectParts(t, printed(t, NewJUnit, Options{}, summary(resolver.OutcomeMet, 0, passed)), `tests="1" failures="0" errors="0"`)
}

func TestTheLinesOfALargeParentArePaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out recorder
		var w wait
		p := NewJSON(&out, Options{})
		change := func(size, times int, state status.Status) {
			for i := range times {
				send(t, p, w.change(release(append(existing("ConfigMap", size-1), deployment("web", state, fmt.Sprint("step ", i)))...)))
			}
		}
		expectLines := func(want int, last string) {
			t.Helper()
			advance(flushDelay)
			if got := out.take(); strings.Count(got, "\n") != want || !strings.Contains(got, last) {
				t.Errorf("%d lines, want %d and %q", strings.Count(got, "\n"), want, last)
			}
		}
		change(50, 7, status.InProgress)
		expectLines(7, "step 6")
		change(200, 45, status.InProgress)
		expectLines(3, "step 40")
		advance(pacedPeriod + releasePeriod)
		expectLines(1, "step 44")
		change(200, 3, status.Failed)
		expectLines(1, "step 0")
		send(t, p, summary(resolver.OutcomeFailed, 0))
		expectLines(2, "step 2")
	})
}

func withChanges(r result, changes status.Changes) result {
	r.Diagnosis.Changes = &changes
	return r
}

func helmChanges() status.Changes {
	return status.Changes{
		Since: "revision 11 (chart 2.3.0 → 2.4.0)", Previous: "11", Command: "helm rollback shop 11 -n shop", More: 2,
		Items: []string{"image shop/web:1.8 → 1.9", "env DATABASE_URL removed", `configmap/settings key "pool" changed`},
	}
}

func TestWhatChanged(t *testing.T) {
	last := summary(resolver.OutcomeFailed, 0, withChanges(release(crashing()), helmChanges()))
	expect(t, printed(t, NewQuiet, Options{}, last), `
✗ release/shop in shop failed after 38s (manifests/web.yaml:1)
  release/shop → deployment/web: container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  pod/web-78bd9b98b8-9x6tv, last run:
    starting
    fatal: DATABASE_URL is not set
  changed since revision 11 (chart 2.3.0 → 2.4.0):
    image shop/web:1.8 → 1.9; env DATABASE_URL removed
    configmap/settings key "pool" changed; and 2 more
  the last revision that was deployed: helm rollback shop 11 -n shop
0 of 1 ready, 1 failed
`)
	for _, build := range []constructor{NewJSON, NewJUnit, NewMarkdown, NewGitHub} {
		expectParts(t, printed(t, build, Options{}, last), "revision 11 (chart", "env DATABASE_URL removed", "helm rollback shop 11")
	}
	for want, changes := range map[string]status.Changes{
		"nothing changed since revision 4, so the cause lies elsewhere\n0 of 1": {Since: "revision 4", Previous: "4", Command: "helm"},
		"    a\n  the last revision that was deployed: 869e58d\n":               {Since: "revision 4", Previous: "869e58d", Items: []string{"a"}},
		"x; and 4 more\n": {Items: slices.Repeat([]string{strings.Repeat("x", 60)}, 8)},
	} {
		expectParts(t, printed(t, NewQuiet, Options{}, summary(resolver.OutcomeFailed, 0, withChanges(crashing(), changes))), want)
	}
}

func TestTheFirstCauseIsOnTheLastScreen(t *testing.T) {
	verbose := withChanges(crashing(), helmChanges())
	verbose.Diagnosis.Logs = append(slices.Repeat([]string{strings.Repeat("at frame ", 12)}, 19), "the last word")
	others := many(30, func(name string) result { return deployment(name, status.Failed, "no quota for "+name) })
	waiting := many(30, func(name string) result { return deployment(name, status.InProgress, "waits for "+name) })
	stuck := verbose
	stuck.Status = status.InProgress
	for name, last := range map[string]resolver.Event{
		"a long log":    summary(resolver.OutcomeFailed, 0, verbose),
		"many failures": summary(resolver.OutcomeFailed, 0, append([]result{verbose}, others...)...),
		"a timeout":     summary(resolver.OutcomeTimeout, 0, append(waiting, stuck)...),
	} {
		got := printed(t, NewQuiet, Options{}, last)
		rows := strings.Split(runewidth.Wrap(got, 80), "\n")
		screen := strings.Join(rows[len(rows)-24:], "\n")
		expectParts(t, screen, "the last word\n", " deployment/web in shop ", "\n  container app is crash-looping", "helm rollback")
		if strings.Count(got, "crash-looping") != 1 || strings.Count(got, "the last word") != 1 {
			t.Errorf("%s: told twice:\n%s", name, got)
		}
	}
	if line := newPalette(true).bad(strings.Repeat("x", screenColumns)); !fitsScreen(slices.Repeat([]string{line}, screenRows)) {
		t.Error("colour takes room")
	}
}

func in(context string, r result) result {
	r.ResourceIdentifier.Context = context
	return r
}

func TestTheSameFailureInManyClustersIsToldOnce(t *testing.T) {
	crashingIn := func(context string, state status.Status, logs ...string) result {
		r := in(context, crashing())
		r.Status, r.Diagnosis.Pod, r.Diagnosis.Logs = state, "web-"+context, logs
		if state != status.Failed {
			r.Diagnosis.Cause = "container app crashed in 1 of 1 new pod: exit code 1"
		}
		return r
	}
	undo := func(context string) status.Changes {
		return status.Changes{Since: "revision 1", Items: []string{"image web:1 → 2"}, Command: "undo --context " + context}
	}
	last := summary(resolver.OutcomeFailed, 0,
		crashingIn("ap", status.InProgress, "10:00:03 no database"),
		withChanges(crashingIn("eu", status.Failed, "10:00:01 no database"), undo("eu")),
		crashingIn("lab", status.Failed, "out of disk"),
		withChanges(crashingIn("us", status.Failed), undo("us")))
	expect(t, printed(t, NewQuiet, Options{}, last), `
✗ deployment/web in shop failed after 38s in 2 contexts (manifests/web.yaml:1)
  contexts: eu, us
○ deployment/web in shop (context "ap") is not ready (manifests/web.yaml:1)
  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  as seen in context "eu"
  pod/web-eu, last run:
    10:00:01 no database
  changed since revision 1:
    image web:1 → 2
  the last revision that was deployed: undo --context eu
  the last revision that was deployed: undo --context us
✗ deployment/web in shop (context "lab") failed after 38s (manifests/web.yaml:1)
  container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
  pod/web-lab, last run:
    out of disk
0 of 4 ready, 3 failed
`)
	annotations := printed(t, NewGitHub, Options{}, last)
	if expectParts(t, annotations, "in 2 contexts::", "contexts: eu, us"); strings.Count(annotations, "\n") != 2 {
		t.Errorf("got\n%s", annotations)
	}
	expectParts(t, printed(t, NewJUnit, Options{}, last), `tests="4"`, `name="deployment/web in shop (context &#34;us&#34;)"`)
}

func TestEachRowNamesItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w wait
		remote := release(in("prod-eu", deployment("web", status.InProgress, "0 of 3")))
		remote.ResourceIdentifier.Context = "hub"
		results := []result{remote, in("prod-us", selector()), in("prod-us", node("n", "a", status.Current, "ready"))}
		line := webLine("web", 1, "starting")
		line.Log.Workload.Context = "prod-eu"
		events := append([]resolver.Event{line}, w.changes(results...)...)
		last := summary(resolver.OutcomeTimeout, time.Minute, results...)
		expectParts(t, printed(t, NewEvents, Options{}, append(events, last)...),
			"prod-eu web-1 │ starting\n", `pod (app=web) in shop (context "prod-us"): 0 of 1 match`,
			`release/shop in shop (context "hub") → deployment/web in shop (context "prod-eu"): 0 of 3`,
			"\n  deployment/web is in shop (context \"prod-eu\")\n", `zone a (context "prod-us"): 1 of 1 node ready`)

		s := newScreen(t, 80, 24)
		p := newTable(s, Options{}, s.measure)
		send(t, p, events...)
		advance(framePeriod)
		expectParts(t, s.text(), "○ hub      release/shop   deployment/web: 0 of 3\n", "✓ prod-us  node/n         ready\n",
			`└ ○ deployment/web in shop (context "prod-eu"): 0 of 3`)
		send(t, p, last)
	})
}
