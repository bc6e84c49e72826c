package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

type (
	Container = workload.Container
	Event     = workload.Event
	Exit      = workload.Exit
	Pod       = workload.Pod
)

func ref(kind, name string) workload.Ref {
	return workload.Ref{Key: workload.Key{Kind: kind, Name: name}, UID: types.UID(name)}
}

func podWith(containers ...Container) *Pod {
	return &Pod{
		Ref: ref("Pod", "web"), Owner: ref("ReplicaSet", "web"), Node: "node-1", Created: noon,
		RestartPolicy: corev1.RestartPolicyAlways, Containers: containers,
	}
}

// inputOf gives a ReplicaSet with those pods. The events are about the first.
func inputOf(pods []*Pod, events ...Event) Input {
	in := Input{
		Now: noon, Store: &workload.Store{}, Timing: DefaultTiming(), Grace: 30 * time.Second,
		Workload: &workload.Workload{
			Ref: ref("ReplicaSet", "web"), Wanted: int32(len(pods)),
			Descriptor: workload.Describe(schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}),
		},
	}
	for _, pod := range pods {
		in.Store.Put(pod)
	}
	for i, event := range events {
		event.Name, event.About, event.Last, event.Warning, event.Count = fmt.Sprint(i), pods[0].Ref, noon, true, 1
		in.Store.Put(&event)
	}
	return in
}

func TestProblems(t *testing.T) {
	waiting := func(reason, message string) Container {
		return Container{Name: "app", Image: "web:1", WaitingReason: reason, WaitingMessage: message}
	}
	exited := func(exit Exit) Container {
		exit.Finished = noon
		return Container{Name: "app", Restarts: 2, WaitingReason: "CrashLoopBackOff", LastExit: &exit}
	}
	sidecar := exited(Exit{Code: 2})
	sidecar.Name, sidecar.Sidecar = "proxy", true
	gated := podWith(Container{Name: "app", Running: true, Ready: true})
	gated.Gates = []string{"example.com/balancer"}

	for _, c := range []struct {
		pod         *Pod
		events      []Event
		rarelyHeals bool
		text        string
	}{
		{podWith(sidecar, waiting("PodInitializing", "")), nil, true,
			"sidecar proxy is crash-looping in 1 of 1 pod: exit code 2, 2 restarts"},
		{podWith(exited(Exit{})), nil, true, "is crash-looping in 1 of 1 pod: exit code 0"},
		{podWith(exited(Exit{Code: 137})),
			[]Event{{Container: "app", Reason: "Killing", Message: "Container app failed liveness probe"}}, true,
			"killed by its liveness probe"},
		{podWith(exited(Exit{Code: 137})),
			[]Event{{Container: "app", Reason: "Killing", Message: "Container app failed startup probe"}}, true,
			"killed by its startup probe"},
		{podWith(waiting("ErrImageNeverPull", "")), nil, true, "image web:1 is not on the node"},
		{podWith(waiting("CreateContainerError", "container create failed: executable file `/x` not found")), nil,
			true, "cannot be created in 1 of 1 pod: executable file"},
		{podWith(waiting("CreateContainerError", "context deadline exceeded")), nil, false, "cannot be created"},
		{podWith(waiting("CreateContainerConfigError", "failed to sync secret cache: timed out")), nil, false,
			"cannot be created"},
		{podWith(waiting("ImagePullBackOff", `Back-off pulling image "web:1"`)), nil, false,
			"image web:1 cannot be pulled"},
		{
			podWith(waiting("ImagePullBackOff", `Back-off pulling image "web:1"`)),
			[]Event{{Container: "app", Reason: "Failed", Message: `Failed to pull image "web:1": manifest unknown`}},
			true, "image web:1 is not found",
		},
		{podWith(waiting("ContainerCreating", "")),
			[]Event{{Reason: "FailedAttachVolume", Message: "Multi-Attach error"}}, false,
			"a volume cannot be mounted in 1 of 1 pod: Multi-Attach error"},
		{podWith(waiting("ContainerCreating", "")),
			[]Event{{Reason: "FailedCreatePodSandBox", Message: "no IP left"}}, false, "sandbox cannot be set up"},
		{gated, nil, false, "a gate is closed in 1 of 1 pod: example.com/balancer"},
	} {
		t.Run(c.text, func(t *testing.T) {
			got := new(Tracker).Assess(inputOf([]*Pod{c.pod}, c.events...))
			if !got.Problem.IsFault() || !strings.Contains(got.Problem.String(), c.text) ||
				got.RarelyHeals != c.rarelyHeals || got.Fatal {
				t.Errorf("got %v (rarely heals %t, fatal %t)", got.Problem, got.RarelyHeals, got.Fatal)
			}
		})
	}
}

func TestTheClockIsClearedOnlyByOutlastingTheHold(t *testing.T) {
	for up, wantFatal := range map[time.Duration]bool{5 * time.Second: true, 20 * time.Second: false} {
		var tracker Tracker
		assess := func(after time.Duration, c Container) Assessment {
			c.Name, c.LastExit = "app", &Exit{Code: 1, Lasted: 2 * time.Second}
			in := inputOf([]*Pod{podWith(c)})
			in.Now = noon.Add(after)
			return tracker.Assess(in)
		}
		assess(0, Container{Restarts: 1, WaitingReason: "CrashLoopBackOff"})
		assess(20*time.Second, Container{Restarts: 2, Running: true, Ready: true})
		assess(20*time.Second+up, Container{Restarts: 2, Running: true, Ready: true})
		if got := assess(41*time.Second,
			Container{Restarts: 2, WaitingReason: "CrashLoopBackOff"}).Fatal; got != wantFatal {
			t.Errorf("ready for %s: fatal is %t", up, got)
		}
	}
}

func TestDiagnosisIsBounded(t *testing.T) {
	var pods []*Pod
	var events []Event
	for i := range 5000 {
		pod := podWith(Container{Name: "app", WaitingReason: "CreateContainerConfigError"})
		pod.Name, pod.UID = fmt.Sprint("web-", i), types.UID(fmt.Sprint(i))
		pods = append(pods, pod)
		events = append(events,
			Event{Reason: "Reason" + string(rune('A'+i%20)), Message: fmt.Sprintf("attempt %d failed", i)})
	}
	in := inputOf(pods, events...)
	d := Explain(in.Store, status.Verdict{}, new(Tracker).Assess(in).Problem, nil, noon)
	if d.AffectedPods != 5000 || len(d.Events) != maxEvents || d.Events[0].Count != 250 {
		t.Errorf("got %d pods and the events %+v", d.AffectedPods, d.Events)
	}
}

func TestLogLines(t *testing.T) {
	for log, want := range map[string]string{
		"":                "",
		"a\r\nb\r\nc\r\n": "b|c",
		"unable to retrieve container logs for containerd://1": "",
		strings.Repeat("é", 1000):                              strings.Repeat("é", 1000/2) + "...",
	} {
		if got := strings.Join(LogLines(log, 2), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
