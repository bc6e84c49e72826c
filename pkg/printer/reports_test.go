package printer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func mixed() resolver.Event {
	return withSkipped(summary(resolver.OutcomeFailed, 38*time.Second,
		ready("api", 7500*time.Millisecond), assumed("x"), crashing(), deployment("db", status.InProgress, "a|b")), "lb")
}

func TestJUnit(t *testing.T) {
	expect(t, printed(t, NewJUnit, Options{}, mixed()), `
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kwait" tests="5" failures="1" errors="1" skipped="1" time="38.000">
  <testsuite name="kwait" tests="5" failures="1" errors="1" skipped="1" time="38.000" timestamp="2030-01-02T03:03:27">
    <testcase name="deployment/api in shop" classname="apps.Deployment" time="7.500"></testcase>
    <testcase name="deployment/x in shop" classname="apps.Deployment" time="0.000">
      <system-out>deployment/x in shop is assumed ready: it has no status; write a rule</system-out>
    </testcase>
    <testcase name="deployment/web in shop" classname="apps.Deployment" time="38.000" file="manifests/web.yaml" line="1">
      <failure message="container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts" type="Failed">deployment/web in shop failed after 38s&#xA;container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts&#xA;pod/web-78bd9b98b8-9x6tv, last run:&#xA;  starting&#xA;  fatal: DATABASE_URL is not set</failure>
    </testcase>
    <testcase name="deployment/db in shop" classname="apps.Deployment" time="0.000">
      <error message="a|b" type="InProgress">deployment/db in shop is not ready&#xA;a|b</error>
    </testcase>
    <testcase name="service/lb in shop" classname="Service" time="0.000" file="lb.yaml" line="3">
      <skipped message="kwait/skip is set"></skipped>
    </testcase>
    <system-out>2 of 4 ready, 1 failed, 1 assumed, 1 skipped</system-out>
  </testsuite>
</testsuites>
`)
}

func TestReportsAreGreenOnlyOnSuccess(t *testing.T) {
	for _, c := range []struct {
		event               resolver.Event
		junit, github, word string
	}{
		{summary(resolver.OutcomeTimeout, time.Minute, unschedulable()), `failures="1" errors="0"`, "::error title=deployment/db", "timed out"},
		{summary(resolver.OutcomeInterrupted, time.Minute, ready("a", 0)), `failures="0" errors="1"`, "::error title=kwait", "interrupted"},
		{withError(summary(resolver.OutcomeError, 0), "no route"), `<error message="no route"`, "::no verdict: no route", "no route"},
	} {
		expectParts(t, printed(t, NewJUnit, Options{}, c.event), c.junit)
		expectParts(t, printed(t, NewGitHub, Options{}, c.event), c.github)
		expectParts(t, printed(t, NewMarkdown, Options{}, c.event), "## ✗ kwait", c.word)
	}
	met := summary(resolver.OutcomeMet, 0, ready("a", 0))
	expectParts(t, printed(t, NewJUnit, Options{}, met), `tests="1" failures="0" errors="0"`)
	expect(t, printed(t, NewGitHub, Options{}, met), "")
	expectParts(t, printed(t, NewMarkdown, Options{}, met), "## ✓ kwait")
}

func TestMarkdown(t *testing.T) {
	expect(t, printed(t, NewMarkdown, Options{Color: true}, mixed()), strings.ReplaceAll(`

## ✗ kwait: 2 of 4 ready, 1 failed, 1 assumed, 1 skipped

    ○ deployment/db in shop is not ready
      a|b
    ✗ deployment/web in shop failed after 38s (manifests/web.yaml:1)
      container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts
      pod/web-78bd9b98b8-9x6tv, last run:
        starting
        fatal: DATABASE_URL is not set

### Warnings

    ! deployment/x in shop is assumed ready
      it has no status; write a rule

### Targets

Slowest: 'deployment/api 7.5s'

| Status | Target | Time | Message | Source |
|---|---|--:|---|---|
| ✗ 'Failed' | 'deployment/web in shop' | 38s | 'container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts' | 'manifests/web.yaml:1' |
| ○ 'InProgress' | 'deployment/db in shop' | 0s | 'a\|b' |  |
| ✓ 'Current' | 'deployment/api in shop' | 7.5s | '3 of 3 available' |  |
| ✓ 'Current' (assumed) | 'deployment/x in shop' | 0s | 'no status' |  |

### Skipped

| Target | Reason | Source |
|---|---|---|
| 'service/lb in shop' | 'kwait/skip is set' | 'lb.yaml:3' |

`, "'", "`"))
}

func TestMarkdownFitsAStepSummary(t *testing.T) {
	long := strings.Repeat("|", 3000)
	logs := strings.Split(strings.Repeat(long+"\n", 200), "\n")
	results := many(300, func(name string) result {
		r := deployment(long, status.Failed, name+long)
		r.Source.File, r.Diagnosis = long, &status.Diagnosis{Logs: logs}
		return r
	})
	event := summary(resolver.OutcomeFailed, 0, results...)
	for range 10_000 {
		event = withSkipped(event, long)
		event.Summary.Notices = append(event.Summary.Notices, long)
	}
	got := printed(t, NewMarkdown, Options{}, event)
	if len(got) >= 1<<20 {
		t.Errorf("%d bytes", len(got))
	}
	expectParts(t, got, "… cut short", "… and 9980 more notices", "… and 200 more;")
}

func TestGitHubAnnotatesTheManifest(t *testing.T) {
	root := t.TempDir()
	workspace := filepath.Join(root, "repo")
	if err := os.MkdirAll(filepath.Join(workspace, "deploy"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(workspace, "deploy"))
	for _, file := range []string{"a,b%.yaml", "../../outside.yaml"} {
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for file, place := range map[string]string{
		"a,b%.yaml": "file=deploy/a%2Cb%25.yaml,line=1,",
		filepath.Join(workspace, "deploy", "a,b%.yaml"): "file=deploy/a%2Cb%25.yaml,line=1,",
		"../../outside.yaml":                            "",
		".":                                             "",
		"<stdin>":                                       "",
		"https://example.com/a.yaml":                    "",
	} {
		r := crashing()
		r.Source.File = file
		collateral := deployment("db", status.InProgress, "starting")
		expect(t, printed(t, NewGitHub, Options{Workspace: workspace}, summary(resolver.OutcomeFailed, 0, r, collateral, assumed("x"))),
			"::error "+place+"title=deployment/web in shop failed after 38s::deployment/web in shop: "+r.Message+
				"%0Apod/web-78bd9b98b8-9x6tv, last run:%0A  starting%0A  fatal: DATABASE_URL is not set\n"+
				"::warning title=deployment/x in shop is assumed ready::deployment/x in shop: it has no status; write a rule\n")
	}
}

func TestGitHubKeepsWithinItsLimits(t *testing.T) {
	results := many(50, func(string) result {
		r := crashing()
		r.Diagnosis.Logs = strings.Split(strings.Repeat(strings.Repeat("x", 500)+"\n", 19)+"the last word", "\n")
		return r
	})
	lines := strings.Split(strings.TrimSpace(printed(t, NewGitHub, Options{}, summary(resolver.OutcomeFailed, 0, results...))), "\n")
	if len(lines) != maxAnnotations || len(lines[0]) > 4096 {
		t.Fatalf("%d annotations, the first of %d bytes", len(lines), len(lines[0]))
	}
	expectParts(t, lines[0], "crash-looping", "the last word")
	expectParts(t, lines[maxAnnotations-1], "and 41 more")
}

func TestGitHubWarnsWhenAllIsSkipped(t *testing.T) {
	expect(t, printed(t, NewGitHub, Options{}, withSkipped(summary(resolver.OutcomeMet, 0), "lb")),
		"::warning title=kwait::nothing was checked: the only target was skipped\n")
}
