package diagnose

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func TestJobThatAContainerKeepsRunning(t *testing.T) {
	for _, c := range []struct {
		name         string
		containers   []string
		failed       int
		backoffLimit int32
		change       func(*corev1.Pod)
		fatal        bool
	}{
		{name: "the first container", containers: []string{"app", "logs"}, backoffLimit: 6, fatal: true},
		{name: "behind a proxy", containers: []string{"istio-proxy", "app"}, failed: 1, backoffLimit: 6, fatal: true},
		{name: "a helper, with tries left", containers: []string{"app", "logs"}, failed: 1, backoffLimit: 6},
		{name: "a helper, on the last try", containers: []string{"app", "logs"}, failed: 1, fatal: true},
		{
			name: "the default container", containers: []string{"logs", "app"}, failed: 1, backoffLimit: 6, fatal: true,
			change: func(pod *corev1.Pod) {
				pod.Annotations = map[string]string{"kubectl.kubernetes.io/default-container": "app"}
			},
		},
		{
			name: "restarted by the pod's policy", containers: []string{"app", "proxy"},
			change: func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure },
		},
		{
			name: "restarted by its own rule", containers: []string{"app", "proxy"},
			change: func(pod *corev1.Pod) { addRule(pod, 0, corev1.ContainerRestartRuleActionRestart, 1) },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, job(c.backoffLimit))
			pod := w.pod("migrate-a", c.containers...)
			pod.Status.ContainerStatuses[c.failed].State = exited(1, 0, 2)
			if c.change != nil {
				c.change(pod)
			}
			w.in.Held = true // No other target can help a pod that will not run again.
			text := "container " + c.containers[c.failed]
			w.put(pod).expect(2, text, false)
			w.expect(31, text, false)
			w.expect(32, text, c.fatal)
		})
	}

	t.Run("a success says at once what holds the Job, and is never fatal", func(t *testing.T) {
		w := newWorld(t, job(0))
		pod := w.pod("migrate-a", "app", "proxy")
		w.put(pod).expect(1, "", false)
		pod.Status.ContainerStatuses[0].State = exited(0, 0, 2)
		const text = "container proxy is still running in 1 of 1 pod: container app has succeeded"
		w.put(pod).expect(2, text, false)
		w.expect(600, text, false)
	})

	t.Run("a native sidecar is stopped by the kubelet", func(t *testing.T) {
		w := newWorld(t, job(6))
		pod := w.pod("migrate-a", "app")
		always := corev1.ContainerRestartPolicyAlways
		pod.Spec.InitContainers = []corev1.Container{{Name: "proxy", RestartPolicy: &always}}
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "proxy", State: running(0)}}
		pod.Status.ContainerStatuses[0].State = exited(1, 0, 2)
		w.put(pod).expect(2, "container app failed", false)
		w.expect(100, "container app failed", false)
	})
}

func addRule(pod *corev1.Pod, container int, action corev1.ContainerRestartRuleAction, code int32) {
	codes := &corev1.ContainerRestartRuleOnExitCodes{Operator: "In", Values: []int32{code}}
	pod.Spec.Containers[container].RestartPolicyRules = []corev1.ContainerRestartRule{{Action: action,
		ExitCodes: codes}}
}

func TestSilentScheduler(t *testing.T) {
	pending := func(scheduler string) (*world, *corev1.Pod) {
		w := newWorld(t, replicaSet(1))
		pod := w.pod("web-a", "app")
		pod.Spec.NodeName, pod.Spec.SchedulerName, pod.Status = "", scheduler,
			corev1.PodStatus{Phase: corev1.PodPending}
		return w.put(pod), pod
	}
	w, pod := pending("volcano")
	if got := w.expect(1, "", false).RequeueAt; !got.Equal(at(5)) {
		t.Errorf("the next assessment is at %s", got)
	}
	w.expect(5, "nothing answers to schedulerName volcano", false)
	w.expect(600, "volcano", false)

	answer := setCondition(pod, corev1.PodScheduled, 601)
	answer.Status, answer.Reason, answer.Message = corev1.ConditionFalse, "Unschedulable", "pod group is not ready"
	w.put(pod).expect(601, "scheduling fails", false)

	w, _ = pending(corev1.DefaultSchedulerName)
	w.expect(60, "", false)
}

const (
	overLimit   = "Pod ephemeral local storage usage exceeds the total limit of containers 1Mi. "
	lowOnMemory = "The node was low on resource: memory. "
)

// stop adds a pod that was created at one second and stopped at another.
func (w *world) stop(created, stopped int, reason, message string) *corev1.Pod {
	pod := w.pod(fmt.Sprint("web-", created, "-", w.events), "app")
	w.events++
	pod.CreationTimestamp = stamp(created)
	pod.Status.Phase, pod.Status.Reason, pod.Status.Message = corev1.PodFailed, reason, message
	pod.Status.ContainerStatuses[0].State = exited(137, created, stopped)
	w.put(pod)
	return pod
}

func TestPodsStoppedAgainAndAgain(t *testing.T) {
	const again = "pods are stopped again and again: "
	t.Run("for their own limit, and deleted each time", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		for _, c := range []struct {
			second int
			text   string
			fatal  bool
		}{{10, "the node stopped the pod", false}, {20, again + "Evicted: Pod ephemeral", false}, {40, again, true}} {
			pod := w.stop(c.second-10, c.second, "Evicted", overLimit)
			w.expect(c.second, c.text, c.fatal)
			w.remove(pod)
			if c.second > 10 {
				w.expect(c.second+1, again, c.fatal)
			}
		}
	})
	t.Run("not fatal until it happens after the grace", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		w.stop(0, 5, "Evicted", overLimit)
		w.assess(5)
		w.stop(5, 10, "Evicted", overLimit)
		w.expect(10, again, false)
		w.expect(100, again, false)
		w.expect(700, "", false)
	})
	t.Run("for the node's state: one line that goes before a probe, and never fatal", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		live := w.pod("web-live", "app")
		live.Spec.Containers[0].ReadinessProbe = &corev1.Probe{}
		w.put(live).event(0, "web-live", "app", "Unhealthy", "Readiness probe failed")
		w.stop(0, 0, "OutOfcpu", "used: 0")
		for i := range 100 {
			w.stop(i, i, "OutOfcpu", fmt.Sprint("used: ", i))
			w.expect(i, again+"OutOfcpu: used: 0", false)
		}
	})
	t.Run("a replacement that is ready ends it", func(t *testing.T) {
		w := newWorld(t, replicaSet(3))
		first, second := w.stop(0, 5, "Evicted", lowOnMemory), w.stop(5, 10, "Evicted", lowOnMemory)
		w.expect(10, again, false)
		w.remove(first)
		w.remove(second)
		pod := w.pod("web-good", "app")
		pod.CreationTimestamp = stamp(10)
		setCondition(pod, corev1.PodReady, 12)
		w.put(pod).expect(12, "", false)
	})
	t.Run("many at once are one round", func(t *testing.T) {
		w := newWorld(t, replicaSet(5))
		for i := range 5 {
			w.stop(i, 20, "Terminated", "Pod was terminated in response to imminent node shutdown.")
		}
		w.expect(20, "the node stopped the pod in 5 of 5 pods", false)
	})
	t.Run("the last assessment names even one that is gone", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		pod := w.stop(0, 10, "Evicted", overLimit)
		w.assess(10)
		w.remove(pod)
		w.expect(11, "", false)
		w.in.AtDeadline = true
		w.expect(15, "a pod was stopped: Evicted: Pod ephemeral", false)
	})
	t.Run("each deleted before the next assessment", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		w.assess(0)
		w.remove(w.stop(0, 5, "Evicted", lowOnMemory))
		w.expect(5, "", false)
		w.remove(w.stop(5, 10, "Evicted", lowOnMemory))
		if got := w.expect(10, again+"Evicted", false).Problem.affected; got != 2 {
			t.Errorf("%d pods are counted", got)
		}
	})
	t.Run("one that was never seen is told by its Event", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		w.in.Store.Put(&Event{About: ref("Pod", "web-0"), Warning: true, Reason: "Evicted", Message: overLimit,
			Last: at(5)})
		pod := w.pod("web-0", "app")
		pod.UID = "second"
		events := Explain(w.in.Store, status.Verdict{}, w.put(pod).assess(10).Problem, nil, noon).Events
		if len(events) != 1 || events[0].Message != overLimit {
			t.Errorf("the events are %v", events)
		}
	})
	t.Run("by deletion", func(t *testing.T) {
		w := newWorld(t, replicaSet(1))
		for i := range 2 {
			pod := w.pod(fmt.Sprint("web-", i), "app")
			pod.CreationTimestamp, pod.DeletionTimestamp = stamp(i), &metav1.Time{}
			setCondition(pod, corev1.DisruptionTarget, i).Reason = "PreemptionByScheduler"
			w.put(pod).assess(i)
			w.remove(pod)
		}
		w.expect(3, again+"PreemptionByScheduler", false)
	})
	t.Run("a new revision starts afresh", func(t *testing.T) {
		w := newWorld(t, deployment("web:1", 1))
		w.in.Store.Put(setOf("web-1", "web:1"))
		for i := range 2 {
			pod := w.stop(5*i, 5*i+5, "Evicted", overLimit)
			pod.OwnerReferences = meta("", ref("ReplicaSet", "web-1")).OwnerReferences
			w.put(pod)
		}
		w.expect(10, again, false)
		w.in.Workload = deployment("web:2", 1)
		w.expect(11, "", false)
	})
}

func TestImageVolume(t *testing.T) {
	notFound := func(image string) string {
		return fmt.Sprintf("failed to pull and unpack image %q: failed to resolve image: %[1]s: not found", image)
	}
	start := func(reason, message string) *world {
		w := newWorld(t, replicaSet(1))
		pod := w.pod("web-a", "app")
		source := corev1.VolumeSource{Image: &corev1.ImageVolumeSource{Reference: "shop/app:1-model"}}
		pod.Spec.Volumes = []corev1.Volume{{Name: "model", VolumeSource: source}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "model"}}
		pod.Status.ContainerStatuses[0].State = waitingFor(reason, message)
		return w.put(pod)
	}
	const volume = "volume image shop/app:1-model is not found"
	start("ErrImagePull", notFound("docker.io/shop/app:1-model")).expect(1, volume, false)
	start("ErrImagePull", notFound("docker.io/library/app:1")).expect(1, "image app:1 is not found", false)

	// The volume's Events name no container.
	w := start("ImagePullBackOff", `Back-off pulling image "shop/app:1-model"`)
	failure := `Failed to pull image "shop/app:1-model": ` + notFound("docker.io/shop/app:1-model")
	w.event(1, "web-a", "", "Failed", failure)
	w.expect(1, volume, false)
	w.expect(40, volume, false)
	w.event(41, "web-a", "", "Failed", failure)
	problem := w.expect(41, volume, true).Problem
	if events := Explain(w.in.Store, status.Verdict{}, problem, nil, noon).Events; len(events) > 0 {
		t.Errorf("the events repeat the cause: %v", events)
	}
}

// The states are those that convertToAPIContainerStatuses in the kubelet gives.
func TestRestartAllContainers(t *testing.T) {
	start := func(withRule ...int) (*world, *corev1.Pod) {
		w := newWorld(t, replicaSet(1))
		pod := w.pod("web-a", "cache", "app", "worker")
		for _, i := range withRule {
			addRule(pod, i, corev1.ContainerRestartRuleActionRestartAllContainers, 42)
		}
		return w, pod
	}
	removeAll := func(pod *corev1.Pod) *corev1.Pod {
		pod.Status.Conditions = nil
		for i := range pod.Status.ContainerStatuses {
			s := &pod.Status.ContainerStatuses[i]
			s.State, s.RestartCount = waitingFor(workload.ReasonRestartingAll, ""), s.RestartCount+1
			s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: workload.ReasonRestartingAll,
				ExitCode: 137}
		}
		return pod
	}

	w, pod := start(1)
	problem := w.put(removeAll(pod)).expect(5,
		"container app exits and restarts all containers in 1 of 1 pod: 1 restart", false).Problem
	if code := Explain(w.in.Store, status.Verdict{}, problem, nil, noon).ExitCode; code != nil {
		t.Errorf("the made-up exit code %d is reported", *code)
	}

	w, pod = start(1, 2)
	w.put(removeAll(pod)).expect(5, "one of the containers app, worker exits", false)

	w, pod = start(1, 2)
	setCondition(pod, corev1.AllContainersRestarting, 4)
	pod.Status.ContainerStatuses[0].State = exited(137, 0, 5)
	pod.Status.ContainerStatuses[2].State = exited(42, 0, 4)
	const worker = "container worker exits and restarts all containers in 1 of 1 pod: exit code 42"
	w.put(pod).expect(5, worker, false)
	w.put(removeAll(pod)).expect(6, worker+", 1 restart", false)
}

func TestLastChangeLeavesOutRestarts(t *testing.T) {
	w := newWorld(t, replicaSet(1))
	pod := w.pod("web-a", "app")
	expect := func(second, want int) {
		t.Helper()
		if got := w.put(pod).assess(second).LastChange; !got.Equal(at(want)) {
			t.Errorf("at %d s the last change is %s; want %d s", second, got, want)
		}
	}
	s := &pod.Status.ContainerStatuses[0]
	s.State = waitingFor("ContainerCreating", "")
	expect(1, 0)
	s.State = running(3)
	expect(3, 3)
	ready := setCondition(pod, corev1.PodReady, 4)
	expect(4, 4)
	s.State, s.LastTerminationState, s.RestartCount, ready.LastTransitionTime = running(60), exited(1, 3, 9), 1,
		stamp(60)
	expect(60, 4)
}
