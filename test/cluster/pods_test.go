package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// describe sums up a status as "phase ready container...", each container as state/restarts.
func describe(pod *corev1.Pod) string {
	words := []string{string(pod.Status.Phase), "unready"}
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}) {
		words[1] = "ready"
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		state := "running"
		if waiting := status.State.Waiting; waiting != nil {
			state = waiting.Reason
		} else if ended := status.State.Terminated; ended != nil {
			state = fmt.Sprint(ended.Reason, ":", ended.ExitCode)
		}
		words = append(words, fmt.Sprint(state, "/", status.RestartCount))
	}
	return strings.Join(words, " ")
}

// expect fails unless the next different states of the watched pod are exactly those wanted.
func expect(t *testing.T, pods watch.Interface, want ...string) {
	t.Helper()
	var got []string
	for event := range pods.ResultChan() {
		pod, ok := event.Object.(*corev1.Pod)
		if !ok {
			break
		}
		state := describe(pod)
		if event.Type == watch.Deleted {
			state = "gone"
		}
		if len(pod.Status.ContainerStatuses) > 0 {
			got = slices.Compact(append(got, state))
		}
		if len(got) == len(want) {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the pod went through\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestPodsBehaveAsOnAKubelet(t *testing.T) {
	t.Parallel()
	c := ForTest(t, Options{})
	const creating = "Pending unready ContainerCreating/0"
	probed := func(spec *corev1.PodSpec) {
		spec.Containers[0].ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
	}
	runOnce := func(spec *corev1.PodSpec) { spec.RestartPolicy = corev1.RestartPolicyNever }
	withInit := func(image string) func(*corev1.PodSpec) {
		return func(spec *corev1.PodSpec) { spec.InitContainers = []corev1.Container{{Name: "init", Image: image}} }
	}
	cases := []struct {
		name, image string
		change      func(*corev1.PodSpec)
		states      []string
		warning     string
	}{
		{name: "healthy", image: "web:v1", change: probed, states: []string{creating, "Running unready running/0", "Running ready running/0"}},
		{name: "crash", image: "web:crash", warning: "Back-off restarting failed container app", states: []string{
			creating, "Running ready running/0", "Running unready Error:1/0", "Running unready CrashLoopBackOff/0",
			"Running ready running/1", "Running unready Error:1/1",
		}},
		{name: "oom", image: "web:oom", change: probed, states: []string{creating, "Running unready running/0", "Running unready OOMKilled:137/0"}},
		{name: "bad-command", image: "web:bad-command", warning: "/app/server", states: []string{
			creating, "Running unready RunContainerError/0", "Running unready CrashLoopBackOff/0", "Running unready RunContainerError/1",
		}},
		{name: "not-found", image: "web:image-not-found", warning: "web:image-not-found: not found", states: []string{
			creating, "Pending unready ErrImagePull/0", "Pending unready ImagePullBackOff/0", "Pending unready ErrImagePull/0",
		}},
		{name: "invalid", image: "Web:${TAG}", warning: "invalid reference format", states: []string{creating, "Pending unready InvalidImageName/0"}},
		{name: "secret", image: "web:secret-missing", warning: "api-keys", states: []string{creating, "Pending unready CreateContainerConfigError/0"}},
		{name: "volume", image: "web:volume-missing", warning: "web-config", states: []string{creating}},
		{name: "never-ready", image: "web:never-ready", change: probed, warning: "Readiness probe failed", states: []string{creating, "Running unready running/0"}},
		{name: "succeeds", image: "web:v1", change: runOnce, states: []string{creating, "Running ready running/0", "Succeeded unready Completed:0/0"}},
		{name: "fails", image: "web:crash", change: runOnce, states: []string{creating, "Running ready running/0", "Failed unready Error:1/0"}},
		{name: "init", image: "web:v1", change: withInit("init:v1"), states: []string{
			"Pending unready PodInitializing/0 PodInitializing/0", "Running ready Completed:0/0 running/0",
		}},
		{name: "init-crash", image: "web:v1", change: withInit("init:crash"), states: []string{
			"Pending unready PodInitializing/0 PodInitializing/0", "Pending unready running/0 PodInitializing/0",
			"Pending unready Error:1/0 PodInitializing/0", "Pending unready CrashLoopBackOff/0 PodInitializing/0",
		}},
	}
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			pod := newPod(test.name, test.image)
			if test.change != nil {
				test.change(&pod.Spec)
			}
			expect(t, createAndWatch(t, c, pod), test.states...)
			if test.warning != "" {
				expectWarning(t, c, pod.Name, test.warning)
			}
		})
	}

	t.Run("logs, healing and deletion", func(t *testing.T) {
		t.Parallel()
		pod, pods := newPod("heals", "web:crash"), c.Client.CoreV1().Pods(metav1.NamespaceDefault)
		pod.Annotations = map[string]string{"sim/log": "last words", "sim/back-off": "1h"}
		events := createAndWatch(t, c, pod)
		expect(t, events, creating, "Running ready running/0", "Running unready Error:1/0", "Running unready CrashLoopBackOff/0")
		heal := `{"metadata": {"annotations": {"sim/behaviour": "healthy", "sim/back-off": "0s"}}}`
		_, err := pods.Patch(t.Context(), pod.Name, types.MergePatchType, []byte(heal), metav1.PatchOptions{})
		must(t, err)
		expect(t, events, "Running unready CrashLoopBackOff/0", "Running ready running/1")
		for previous, want := range map[bool]string{false: "starting\n", true: "starting\nlast words\n"} {
			log, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{Previous: previous}).DoRaw(t.Context())
			if err != nil || string(log) != want {
				t.Errorf("log with previous=%t: %q, %v; want %q", previous, log, err, want)
			}
		}
		must(t, pods.Delete(t.Context(), pod.Name, metav1.DeleteOptions{}))
		expect(t, events, "Running ready running/1", "Succeeded unready Completed:0/1", "gone")
	})
}

func newPod(name, image string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceDefault},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
	}
}

func patient(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func createAndWatch(t *testing.T, c *Cluster, pod *corev1.Pod) watch.Interface {
	t.Helper()
	pods := c.Client.CoreV1().Pods(pod.Namespace)
	created, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
	must(t, err)
	events, err := pods.Watch(patient(t), metav1.SingleObject(created.ObjectMeta))
	must(t, err)
	return events
}

func expectWarning(t *testing.T, c *Cluster, pod, text string) {
	t.Helper()
	options := metav1.ListOptions{FieldSelector: "type=Warning,involvedObject.name=" + pod}
	events, err := c.Client.CoreV1().Events(metav1.NamespaceDefault).Watch(patient(t), options)
	must(t, err)
	for change := range events.ResultChan() {
		if event, ok := change.Object.(*corev1.Event); ok && strings.Contains(event.Message, text) {
			return
		}
	}
	t.Fatalf("no Warning says %q", text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
