package resolver_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

const (
	rolloutsFolder = "testdata/rollouts"
	rolloutTimeout = 90 * time.Second
)

// rollout is a recording, with what a wait on it must come to.
type rollout struct {
	name    string
	outcome resolver.Outcome
	within  time.Duration
	names   string
}

type recorded struct {
	T      float64
	Type   watch.EventType
	Object *unstructured.Unstructured
}

func (r recorded) offset() time.Duration { return time.Duration(r.T * float64(time.Second)) }

func lines(t *testing.T, path ...string) []string {
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil && (!os.IsNotExist(err) || path[len(path)-1] != "logs.txt") {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
}

func rollouts(t *testing.T) []rollout {
	outcomes := map[string]resolver.Outcome{"0": resolver.OutcomeMet, "1": resolver.OutcomeFailed, "3": resolver.OutcomeTimeout}
	var all []rollout
	for _, line := range lines(t, rolloutsFolder, "expected.tsv")[1:] {
		fields := strings.Split(line, "\t")
		seconds, err := strconv.Atoi(fields[2])
		must(err)
		all = append(all, rollout{fields[0], outcomes[fields[1]], time.Duration(seconds) * time.Second, fields[3]})
	}
	expect(t, "the number of rollouts", len(all), 25)
	return all
}

// replay plays a recording into the world, and starts a wait that long after the deploy.
func replay(t *testing.T, w *world, name string, late time.Duration, options resolver.Options) *trial {
	for _, line := range lines(t, rolloutsFolder, name, "logs.txt") {
		source, text, _ := strings.Cut(strings.TrimPrefix(line, "[pod/"), "] ")
		w.logs[source] += text + "\n"
	}
	// The clock is moved to the day of the recording, so that its timestamps hold.
	var deployed time.Time
	var timeline []recorded
	for _, line := range lines(t, rolloutsFolder, name, "timeline.jsonl") {
		var step recorded
		must(json.Unmarshal([]byte(line), &step))
		if earliest := step.Object.GetCreationTimestamp().Add(-step.offset()); earliest.After(deployed) {
			deployed = earliest
		}
		timeline = append(timeline, step)
	}
	time.Sleep(time.Until(deployed.Add(timeline[0].offset())))
	go func() {
		for _, step := range timeline {
			select {
			case <-time.After(time.Until(deployed.Add(step.offset()))):
				w.Write(step.Type, step.Object)
			case <-t.Context().Done():
				return
			}
		}
	}()
	time.Sleep(time.Until(deployed.Add(late)))
	synctest.Wait()

	input, err := manifest.Read(t.Context(), manifest.Options{Filenames: []string{filepath.Join(rolloutsFolder, name, "manifest.yaml")}})
	must(err)
	var targets []target.Target
	for _, object := range input.Objects {
		targets = append(targets, object.Target)
	}
	return w.waitUpTo(t, rolloutTimeout-late, options, targets...)
}

// output is what the command would print.
func (r *trial) output() string {
	var out bytes.Buffer
	last := r.received()
	must(printer.NewEvents(&out, printer.Options{}).Print(last[len(last)-1]))
	return out.String()
}

func TestRecordedRollouts(t *testing.T) {
	for _, way := range []struct {
		name    string
		late    time.Duration
		options resolver.Options
	}{
		{name: "watching"},
		{name: "polling", options: resolver.Options{PollInterval: 2 * time.Second}},
		{name: "starting late", late: 12 * time.Second},
	} {
		for _, c := range rollouts(t) {
			scenario(t, way.name+"/"+c.name, func(t *testing.T) {
				r := replay(t, newWorld(), c.name, way.late, way.options)
				summary := r.summary()
				t.Logf("%s after %s:\n%s", summary.Outcome, summary.Elapsed, r.output())
				expect(t, "the outcome", summary.Outcome, c.outcome)
				if summary.Elapsed > c.within {
					t.Errorf("it took %s; want at most %s", summary.Elapsed, c.within)
				}
				expectText(t, r.output(), c.names)
				expect(t, "the number of notices", len(summary.Notices), 0)
				for _, result := range summary.Resources {
					if result.Basis == status.BasisAssumed {
						t.Errorf("%s is only assumed", result.ResourceIdentifier)
					}
				}
			})
		}
	}
}

func TestRecordedRolloutsWithThinRights(t *testing.T) {
	for _, refused := range [][]string{{"Pod", "ReplicaSet", "Event", "log"}, {"Event"}, {"log"}} {
		for _, c := range rollouts(t) {
			scenario(t, strings.Join(refused, "+")+"/"+c.name, func(t *testing.T) {
				summary := replay(t, newWorld().fail(errRefused, refused...), c.name, 0, resolver.Options{}).summary()
				// A failure that cannot be seen becomes a timeout, never a pass or an error.
				if summary.Outcome != c.outcome && (c.outcome != resolver.OutcomeFailed || summary.Outcome != resolver.OutcomeTimeout || refused[0] == "log") {
					t.Errorf("the outcome is %s; want %s", summary.Outcome, c.outcome)
				}
				if len(summary.Notices) > 1 || len(summary.Notices) == 0 && refused[0] != "log" {
					t.Errorf("the notices are %q; want one", summary.Notices)
				}
				if summary.Elapsed > rolloutTimeout+2*time.Second {
					t.Errorf("it took %s", summary.Elapsed)
				}
			})
		}
	}
}

func TestDiagnosisOfRecordedRollouts(t *testing.T) {
	scenario(t, "a crash has its pods, exit code and log", func(t *testing.T) {
		d := replay(t, newWorld(), "crash-loop", 0, resolver.Options{}).summary().Resources[0].Diagnosis
		expect(t, "the cause", d.Cause, "container app is crash-looping in 1 of 1 new pod: exit code 1, 2 restarts")
		expect(t, "the exit code", *d.ExitCode, 1)
		expect(t, "the log", strings.Join(d.Logs, "|"), "starting|fatal: DATABASE_URL is not set")
		expect(t, "the number of events", len(d.Events), 0)
	})
	scenario(t, "the log is cut to its last lines", func(t *testing.T) {
		d := replay(t, newWorld(), "crash-loop", 0, resolver.Options{LogLines: 1}).summary().Resources[0].Diagnosis
		expect(t, "the log", strings.Join(d.Logs, "|"), "fatal: DATABASE_URL is not set")
	})
	scenario(t, "no log is read if none is wanted", func(t *testing.T) {
		w := newWorld()
		replay(t, w, "crash-loop", 0, resolver.Options{LogLines: resolver.Off}).summary()
		expect(t, "the requests for logs", w.asked("get log"), 0)
	})
	scenario(t, "a kubelet that never answers costs two seconds and a notice", func(t *testing.T) {
		summary := replay(t, newWorld().fail(errHang, "log"), "probe-failing", 0, resolver.Options{}).ends(resolver.OutcomeTimeout, 91)
		expect(t, "the number of notices", len(summary.Notices), 1)
		expectText(t, summary.Notices[0], "did not arrive in time")
	})
	scenario(t, "a problem that only events tell shows at once", func(t *testing.T) {
		replay(t, newWorld(), "volume-missing", 0, resolver.Options{}).at(2).shows("web", status.InProgress, "web-config")
	})
	scenario(t, "a healthy rollout with probes ends with its last update", func(t *testing.T) {
		summary := replay(t, newWorld(), "healthy", 0, resolver.Options{}).summary()
		expect(t, "the time", summary.Elapsed.Round(10*time.Millisecond), 4290*time.Millisecond)
	})
}

// The kubelet never shows this container down, and its Deployment counts it available for a moment after each kill.
func TestRecordedLivenessKills(t *testing.T) {
	for name, options := range map[string]resolver.Options{"watching": {}, "polling": {PollInterval: 2 * time.Second}} {
		scenario(t, name, func(t *testing.T) {
			r := replay(t, newWorld(), "liveness-kills", 0, options)
			summary := r.summary()
			expect(t, "the outcome", summary.Outcome, resolver.OutcomeFailed)
			expect(t, "whether it failed at the first kill after the grace period", summary.Elapsed < time.Minute, true)
			expectText(t, r.output(), "killed by its liveness probe")
		})
	}
}
