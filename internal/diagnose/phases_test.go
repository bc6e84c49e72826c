package diagnose

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// describe gives each phase with the seconds since noon at which it began and ended.
func describe(timeline Timeline) string {
	var parts []string
	for _, phase := range timeline.Phases {
		end := ""
		if !phase.End.IsZero() {
			end = fmt.Sprint(phase.End.Sub(noon).Seconds())
		}
		parts = append(parts, fmt.Sprintf("%v-%s %s", phase.Start.Sub(noon).Seconds(), end, phase))
	}
	return strings.Join(parts, ", ")
}

func TestPhasesAndProgress(t *testing.T) {
	w := newWorld(t, replicaSet(1))
	pod := w.pod("web-a", "app")
	pod.Spec.NodeName = ""
	pod.Spec.InitContainers = []corev1.Container{{Name: "schema", Image: "schema:1"}}
	pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "schema"}}
	schema, app := &pod.Status.InitContainerStatuses[0], &pod.Status.ContainerStatuses[0]
	app.State = waitingFor("PodInitializing", "")

	mark := 0
	expect := func(second int, present string, progress, pulling bool) Timeline {
		t.Helper()
		got := w.put(pod).assess(second)
		if phase, ok := got.Slowest.Present(); ok != (present != "") || ok && phase.String() != present {
			t.Errorf("at %d s the phases are %q; want %q last", second, describe(got.Slowest), present)
		}
		if got.Progress.Mark < mark || (got.Progress.Mark > mark) != progress || got.Progress.Pulling != pulling {
			t.Errorf("at %d s the progress is %+v, after %d", second, got.Progress, mark)
		}
		mark = got.Progress.Mark
		return got.Slowest
	}
	expect(0, "waiting to be scheduled", true, false)
	pod.Spec.NodeName = "node-1"
	setCondition(pod, corev1.PodScheduled, 2)
	expect(2, "starting", true, false)
	schema.State = running(4)
	expect(4, "running init container schema", true, false)
	schema.State, schema.LastTerminationState, schema.RestartCount = running(8), exited(1, 4, 6), 1
	expect(8, "running init container schema", false, false)
	schema.State = exited(0, 8, 10)
	expect(10, "starting", true, false)

	w.event(10, "web-a", "app", "Pulling", `Pulling image "app:1"`)
	expect(10, "pulling app:1", false, true)
	w.event(12, "web-a", "app", "Failed", `Failed to pull image "app:1": i/o timeout`)
	expect(12, "pulling app:1", false, false)
	w.event(20, "web-a", "app", "Pulling", `Pulling image "app:1"`)
	expect(20, "pulling app:1", false, true)
	w.event(50, "web-a", "app", "Pulled", `Successfully pulled image "app:1" in 30s`)
	expect(50, "starting", true, false)

	app.State = running(51)
	expect(51, "waiting to be ready", true, false)
	app.Ready = true
	ready := setCondition(pod, corev1.PodReady, 60)
	const want = "0-2 waiting to be scheduled, 2-4 starting, 4-10 running init container schema, " +
		"10-50 pulling app:1, 50-51 starting, 51-60 waiting to be ready"
	if got := describe(expect(60, "", true, false)); got != want {
		t.Errorf("the phases are %q", got)
	}

	// A crash loop, with a pull before each run, is no progress.
	for second := 70; second < 100; second += 10 {
		app.State, app.LastTerminationState = waitingFor("CrashLoopBackOff", ""), exited(1, second-5, second)
		app.Ready, ready.Status = false, corev1.ConditionFalse
		w.event(second, "web-a", "app", "Pulling", `Pulling image "app:1"`)
		expect(second, "waiting to be ready", false, false)
		w.event(second+1, "web-a", "app", "Pulled", fmt.Sprintf(`Successfully pulled image "app:1" in %dms`, second))
		app.State, app.Ready, ready.Status = running(second+5), true, corev1.ConditionTrue
		app.RestartCount++
		expect(second+5, "", false, false)
	}
}

func TestSlowestPod(t *testing.T) {
	w := newWorld(t, replicaSet(3))
	w.in.Since = at(100)
	add := func(name string, created, ready int) {
		pod := w.pod(name, "app")
		pod.CreationTimestamp = stamp(created)
		if ready > 0 {
			setCondition(pod, corev1.PodReady, ready)
		}
		w.put(pod)
	}
	expect := func(want string) {
		t.Helper()
		if got := w.assess(200).Slowest.Pod; got != want {
			t.Errorf("the slowest pod is %q; want %q", got, want)
		}
	}
	add("before-the-rollout", 0, 90)
	expect("")
	add("quick", 100, 105)
	add("slow", 110, 150)
	expect("slow")
	add("young", 195, 0)
	add("older", 190, 0)
	expect("older")
}

func TestOldPodsThatGoAreProgress(t *testing.T) {
	w := newWorld(t, replicaSet(1))
	old := []*corev1.Pod{w.pod("a", "app"), w.pod("b", "app")}
	mark := w.put(old...).assess(0).Progress.Mark
	for i, pod := range old {
		pod.DeletionTimestamp = new(stamp(30))
		if got := w.put(pod).assess(i).Progress.Mark; got != mark {
			t.Errorf("a pod that only began to stop moved the mark from %d to %d", mark, got)
		}
		w.remove(pod)
		before := mark
		if mark = w.assess(i).Progress.Mark; mark <= before {
			t.Errorf("the mark stays at %d when a pod has gone", mark)
		}
	}
}
