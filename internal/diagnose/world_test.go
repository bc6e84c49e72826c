package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/workload"
)

// at gives a time by the seconds since noon.
func at(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }

func stamp(seconds int) metav1.Time { return metav1.NewTime(at(seconds)) }

func meta(name string, owner workload.Ref) metav1.ObjectMeta {
	object := metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: stamp(0)}
	if owner.Kind != "" {
		object.OwnerReferences = []metav1.OwnerReference{
			{Kind: owner.Kind, Name: owner.Name, UID: owner.UID, Controller: new(true)},
		}
	}
	return object
}

func reduce(group, kind string, object runtime.Object) *workload.Workload {
	return workload.Describe(schema.GroupKind{Group: group, Kind: kind}).Reduce(object, 0)
}

func replicaSet(replicas int32) *workload.Workload {
	set := &appsv1.ReplicaSet{ObjectMeta: meta("web", workload.Ref{}), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas}}
	return reduce("apps", "ReplicaSet", set)
}

func job(backoffLimit int32) *workload.Workload {
	spec := batchv1.JobSpec{BackoffLimit: &backoffLimit}
	return reduce("batch", "Job", &batchv1.Job{ObjectMeta: meta("migrate", workload.Ref{}), Spec: spec})
}

func template(image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}}}
}

func deployment(image string, replicas int32) *workload.Workload {
	spec := appsv1.DeploymentSpec{Replicas: &replicas, Template: template(image)}
	return reduce("apps", "Deployment", &appsv1.Deployment{ObjectMeta: meta("web", workload.Ref{}), Spec: spec})
}

// setOf gives the ReplicaSet of the Deployment web for an image.
func setOf(name, image string) workload.Object {
	spec := appsv1.ReplicaSetSpec{Template: template(image)}
	return workload.ReplicaSets.Reduce(&appsv1.ReplicaSet{ObjectMeta: meta(name, ref("Deployment", "web")),
		Spec: spec}, 0)
}

// world is a workload with its tracker.
type world struct {
	t       *testing.T
	in      Input
	tracker Tracker
	events  int
}

func newWorld(t *testing.T, w *workload.Workload) *world {
	return &world{t: t, in: Input{
		Store: &workload.Store{}, Workload: w, Timing: DefaultTiming(), Grace: 30 * time.Second, EventsKnown: true,
	}}
}

// pod gives a scheduled pod of the workload, whose containers are all running.
func (w *world) pod(name string, containers ...string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: meta(name, w.in.Workload.Ref)}
	pod.Spec = corev1.PodSpec{NodeName: "node-1", RestartPolicy: corev1.RestartPolicyAlways}
	if w.in.Workload.RunsToEnd {
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	}
	pod.Status.Phase = corev1.PodRunning
	for _, container := range containers {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: container, Image: container + ":1"})
		status := corev1.ContainerStatus{Name: container, State: running(0)}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	return pod
}

func running(since int) corev1.ContainerState {
	return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(since)}}
}

func exited(code int32, from, to int) corev1.ContainerState {
	exit := &corev1.ContainerStateTerminated{ExitCode: code, StartedAt: stamp(from), FinishedAt: stamp(to)}
	return corev1.ContainerState{Terminated: exit}
}

func waitingFor(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, since int) *corev1.PodCondition {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: stamp(since)}
	pod.Status.Conditions = append(pod.Status.Conditions, condition)
	return &pod.Status.Conditions[len(pod.Status.Conditions)-1]
}

func (w *world) put(pods ...*corev1.Pod) *world {
	for _, pod := range pods {
		w.in.Store.Put(workload.NewPod(pod, 0))
	}
	return w
}

func (w *world) remove(pod *corev1.Pod) { w.in.Store.Remove(workload.NewPod(pod, 0)) }

func (w *world) event(second int, pod, container, reason, message string) {
	w.events++
	w.in.Store.Put(&Event{
		Name: fmt.Sprintf("%05d", w.events), About: ref("Pod", pod), Container: container, Reason: reason,
		Message: message,
		Warning: reason == "Failed", Count: 1, First: at(second), Last: at(second), Seen: at(second),
	})
}

func (w *world) assess(second int) Assessment {
	w.in.Now = at(second)
	return w.tracker.Assess(w.in)
}

// expect checks the fault at that second. An empty text stands for none.
func (w *world) expect(second int, text string, fatal bool) Assessment {
	w.t.Helper()
	got := w.assess(second)
	if got.Problem.IsFault() != (text != "") || text != "" && !strings.Contains(got.Problem.String(), text) {
		w.t.Errorf("at %d s the problem is %q; want %q", second, got.Problem, text)
	}
	if got.Fatal != fatal {
		w.t.Errorf("at %d s fatal is %t: %q", second, got.Fatal, got.Problem)
	}
	return got
}
