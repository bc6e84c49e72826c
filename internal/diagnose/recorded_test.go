package diagnose

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kwait/kwait/internal/workload"
)

// replay plays a file of testdata until it is fatal, or for a minute after its last line. The files were recorded on a
// real node, with Kubernetes 1.34.3 and containerd 1.6.20, and trimmed. The first line of each is the workload.
func replay(t *testing.T, name string) (last Assessment, took time.Duration) {
	content, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	in := Input{Store: &workload.Store{}, Timing: DefaultTiming(), Grace: 30 * time.Second, EventsKnown: true}
	var tracker Tracker
	var start time.Time
	assessUntil := func(end time.Time) {
		for !last.Fatal && !last.RequeueAt.IsZero() && last.RequeueAt.Before(end) {
			in.Now = last.RequeueAt
			last = tracker.Assess(in)
		}
	}
	for line := range strings.Lines(string(content)) {
		var step struct {
			At     time.Time
			Type   watch.EventType
			Object *unstructured.Unstructured
		}
		if err := json.Unmarshal([]byte(line), &step); err != nil {
			t.Fatal(err)
		}
		if assessUntil(step.At); last.Fatal {
			break
		}
		in.Now = step.At
		kind := step.Object.GroupVersionKind()
		if in.Workload == nil {
			in.Workload, start = workload.Describe(kind.GroupKind()).Reduce(step.Object, 0), step.At
			continue
		}
		for resource := range workload.NumResources {
			if resource.Info().GVK != kind {
				continue
			}
			object := resource.Reduce(step.Object, 0)
			if event, isEvent := object.(*Event); isEvent {
				event.Seen = step.At
			}
			if step.Type == watch.Deleted {
				in.Store.Remove(object)
			} else {
				in.Store.Put(object)
			}
		}
		last = tracker.Assess(in)
	}
	assessUntil(in.Now.Add(time.Minute))
	return last, in.Now.Sub(start)
}

func TestRecordedCauses(t *testing.T) {
	for name, want := range map[string]struct {
		cause string
		// fatalWithin is zero if it must not be fatal.
		fatalWithin time.Duration
	}{
		"job-fails-beside-proxy": {"container app failed in 1 of 1 pod: exit code 1; container proxy keeps",
			35 * time.Second},
		"job-succeeds-beside-proxy": {"container proxy is still running in 1 of 1 pod: container app has succeeded", 0},
		"no-such-scheduler":         {"nothing answers to schedulerName volcano", 0},
		"evicted-statefulset": {"pods are stopped again and again: Evicted: Pod ephemeral local storage",
			time.Minute},
		"refused-by-node": {"pods are stopped again and again: OutOfcpu", 0},
		"image-volume":    {"volume image localhost:5000/shop/model:v9 is not found", 35 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			got, took := replay(t, name)
			if !got.Problem.IsFault() || !strings.HasPrefix(got.Problem.String(), want.cause) {
				t.Errorf("the cause is %q", got.Problem)
			}
			if got.Fatal != (want.fatalWithin > 0) || got.Fatal && (took < 30*time.Second || took > want.fatalWithin) {
				t.Errorf("fatal is %t after %s", got.Fatal, took)
			}
		})
	}
}

func TestRecordedPhases(t *testing.T) {
	for name, want := range map[string]string{
		// The init container sleeps for 3 s, the registry takes 8 s, and the application is up 4 s after its start.
		"slow-start": "2s starting, 3s running init container schema, 9s pulling localhost:5077/shop/web:2, " +
			"5s waiting to be ready",
		"image-volume":      "2s starting, pulling localhost:5000/shop/model:v9",
		"no-such-scheduler": "waiting to be scheduled",
	} {
		got, _ := replay(t, name)
		var phases []string
		for _, phase := range got.Slowest.Phases {
			if phase.End.IsZero() {
				phases = append(phases, phase.String())
			} else {
				phases = append(phases, phase.End.Sub(phase.Start).String()+" "+phase.String())
			}
		}
		if all := strings.Join(phases, ", "); all != want {
			t.Errorf("%s: the phases are %q", name, all)
		}
	}
}
