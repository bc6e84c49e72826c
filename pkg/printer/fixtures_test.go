package printer

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	result      = resolver.ResourceResult
	constructor func(io.Writer, Options) Printer
)

func deployment(name string, s status.Status, message string) result {
	return result{
		ResourceIdentifier: target.ID{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Namespace: "shop", Name: name},
		Verdict:            status.Verdict{Status: s, Message: message, Basis: status.BasisRule},
	}
}

func ready(name string, elapsed time.Duration) result {
	r := deployment(name, status.Current, "3 of 3 available")
	r.Elapsed = elapsed
	return r
}

func assumed(name string) result {
	r := deployment(name, status.Current, "no status")
	r.Basis, r.Warning = status.BasisAssumed, "it has no status; write a rule"
	return r
}

func node(name, zone string, s status.Status, message string) result {
	return result{
		ResourceIdentifier: target.ID{GroupKind: schema.GroupKind{Kind: "Node"}, Name: name},
		Verdict:            status.Verdict{Status: s, Message: message},
		Zone:               zone,
	}
}

func selector() result {
	return result{
		ResourceIdentifier: target.ID{GroupKind: schema.GroupKind{Kind: "Pod"}, Namespace: "shop"},
		Selector:           "app=web",
		Verdict:            status.Verdict{Status: status.NotFound, Message: "0 of 1 match"},
	}
}

func crashing() result {
	const cause = "container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts"
	r := deployment("web", status.Failed, cause)
	r.Reason, r.Elapsed = "CrashLoopBackOff", 38*time.Second
	r.Source = target.Source{File: "manifests/web.yaml", Line: 1}
	r.Diagnosis = &status.Diagnosis{
		Cause:    cause,
		Pod:      "web-78bd9b98b8-9x6tv",
		ExitCode: new(int32(1)),
		Logs:     []string{"starting", "fatal: DATABASE_URL is not set"},
	}
	return r
}

func unschedulable() result {
	r := deployment("db", status.InProgress, "0 of 1 available")
	r.Elapsed, r.Source = 5*time.Minute, target.Source{File: "db.yaml", Line: 7}
	r.Diagnosis = &status.Diagnosis{
		Cause:   "1 of 1 new pods cannot be scheduled",
		Details: []string{"it asks for 64 CPUs"},
		Events:  []status.ClusterEvent{{Object: "pod/db-0", Reason: "FailedScheduling", Message: "Insufficient cpu", Count: 4}},
	}
	return r
}

func skipped(name string) resolver.Skipped {
	return resolver.Skipped{
		ResourceIdentifier: target.ID{GroupKind: schema.GroupKind{Kind: "Service"}, Namespace: "shop", Name: name},
		Source:             target.Source{File: "lb.yaml", Line: 3},
		Reason:             "kwait/skip is set",
	}
}

func many(count int, build func(name string) result) []result {
	results := make([]result, count)
	for i := range results {
		results[i] = build(fmt.Sprintf("app-%d", i))
	}
	return results
}

func summary(outcome resolver.Outcome, elapsed time.Duration, results ...result) resolver.Event {
	var counts aggregate.Counts
	for _, r := range results {
		counts.Add(r.Status)
	}
	return resolver.Event{
		Type:            resolver.SummaryEvent,
		Time:            time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		AggregateStatus: counts.Status(),
		Counts:          counts,
		Summary:         &resolver.Summary{Outcome: outcome, Elapsed: elapsed, Resources: results},
	}
}

func notice(text string) resolver.Event {
	return resolver.Event{Type: resolver.NoticeEvent, Time: time.Now(), Notice: text}
}

// wait makes resource events with the counts that a resolver would send.
type wait struct {
	statuses map[target.ID]status.Status
	counts   aggregate.Counts
}

func (w *wait) change(r result) resolver.Event {
	if w.statuses == nil {
		w.statuses = map[target.ID]status.Status{}
	}
	if old, known := w.statuses[r.ResourceIdentifier]; known {
		w.counts.Remove(old)
		delete(w.statuses, r.ResourceIdentifier)
	}
	if !r.Removed {
		w.statuses[r.ResourceIdentifier] = r.Status
		w.counts.Add(r.Status)
	}
	return resolver.Event{Type: resolver.ResourceEvent, Time: time.Now(), AggregateStatus: w.counts.Status(), Counts: w.counts, EventResource: &r}
}

func (w *wait) changes(results ...result) []resolver.Event {
	events := make([]resolver.Event, len(results))
	for i, r := range results {
		events[i] = w.change(r)
	}
	return events
}

// recorder can be read while a printer's timer writes to it.
type recorder struct {
	mu     sync.Mutex
	writes []string
}

func (r *recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes = append(r.writes, string(p))
	return len(p), nil
}

// take gives what was written since the last call.
func (r *recorder) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := strings.Join(r.writes, "")
	r.writes = nil
	return text
}

func send(t testing.TB, p Printer, events ...resolver.Event) {
	t.Helper()
	for _, event := range events {
		if err := p.Print(event); err != nil {
			t.Fatal(err)
		}
	}
}

func printed(t *testing.T, build constructor, options Options, events ...resolver.Event) string {
	t.Helper()
	var out bytes.Buffer
	send(t, build(&out, options), events...)
	return out.String()
}

// expect ignores the line break that opens a raw string.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("output differs (-want +got):\n%s\ngot:\n%s", diff, got)
	}
}

func expectParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, text.ClipTo(got, 3000))
		}
	}
}
