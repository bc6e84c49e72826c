package resolver_test

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const image = "shop/web:v2"

var widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name + "-uid"), Generation: 1,
		Labels: map[string]string{"app": name}, CreationTimestamp: metav1.Now(),
	}
}

// edited gives a changed copy.
func edited[T client.Object](object T, edits ...func(T)) T {
	copied, _ := object.DeepCopyObject().(T)
	for _, edit := range edits {
		edit(copied)
	}
	return copied
}

func deleting[T client.Object](object T)      { object.SetDeletionTimestamp(new(metav1.Now())) }
func inNoNamespace[T client.Object](object T) { object.SetNamespace("") }
func anotherUID[T client.Object](object T)    { object.SetUID(object.GetUID() + "2") }

func controlledBy(object, owner client.Object) {
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, loose(owner).GroupVersionKind())})
}

func template(name string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyAlways,
			Containers:    []corev1.Container{{Name: "app", Image: image, ReadinessProbe: &corev1.Probe{}}},
		},
	}
}

func selecting(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

// deployment has one replica, which is not available.
func deployment(name string) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: named(name),
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(1)), Selector: selecting(name), Template: template(name)},
		Status:     appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1},
	}
}

func available(d *appsv1.Deployment) { d.Status.AvailableReplicas = *d.Spec.Replicas }
func unprobed(d *appsv1.Deployment)  { d.Spec.Template.Spec.Containers[0].ReadinessProbe = nil }

func ready(name string) *appsv1.Deployment { return edited(deployment(name), available) }

func replicaSetOf(d *appsv1.Deployment) *appsv1.ReplicaSet {
	set := &appsv1.ReplicaSet{ObjectMeta: named(d.Name + "-abc"), Spec: appsv1.ReplicaSetSpec{Template: d.Spec.Template}}
	set.Namespace, set.Labels = d.Namespace, d.Spec.Selector.MatchLabels
	controlledBy(set, d)
	return set
}

// podOf gives a pod that is being started.
func podOf(owner client.Object, name string, from corev1.PodTemplateSpec) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: named(name), Spec: *from.Spec.DeepCopy(), Status: corev1.PodStatus{Phase: corev1.PodPending}}
	pod.Labels, pod.Spec.NodeName = map[string]string{"app": from.Labels["app"], appsv1.DefaultDeploymentUniqueLabelKey: "abc"}, "node-1"
	if owner != nil {
		pod.Namespace = owner.GetNamespace()
		controlledBy(pod, owner)
	}
	return pod
}

func barePod(name string) *corev1.Pod { return podOf(nil, name, template("web")) }

// family puts a Deployment and its ReplicaSet in the world, and gives its pod.
func (w *world) family(d *appsv1.Deployment) *corev1.Pod {
	set := replicaSetOf(d)
	w.put(d, set)
	return podOf(set, set.Name+"-1", d.Spec.Template)
}

func setContainer(pod *corev1.Pod, container corev1.ContainerStatus) {
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if container.Ready {
		condition.Status = corev1.ConditionTrue
	}
	container.Name = "app"
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{condition}, ContainerStatuses: []corev1.ContainerStatus{container}}
}

func runningAfter(restarts int32) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		setContainer(pod, corev1.ContainerStatus{Ready: true, RestartCount: restarts, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}})
	}
}

func running(pod *corev1.Pod) { runningAfter(0)(pod) }

func crashed(restarts int32) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		setContainer(pod, corev1.ContainerStatus{
			RestartCount: restarts, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
				ExitCode: 1, StartedAt: metav1.NewTime(time.Now().Add(-time.Second)), FinishedAt: metav1.Now(),
			}},
		})
	}
}

func stuck(reason, message string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		setContainer(pod, corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}})
	}
}

func secretMissing(pod *corev1.Pod) {
	stuck("CreateContainerConfigError", `secret "keys" not found`)(pod)
}

func inPhase(phase corev1.PodPhase) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: phase} }
}

func job(name string) *batchv1.Job {
	j := &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{Selector: selecting(name), Template: template(name)}, Status: batchv1.JobStatus{Active: 1}}
	j.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	return j
}

func ended(how batchv1.JobConditionType) func(*batchv1.Job) {
	return func(j *batchv1.Job) {
		j.Status.Conditions = []batchv1.JobCondition{{Type: how, Status: corev1.ConditionTrue}}
	}
}

func configMap(name string) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: named(name)} }

func eventOn(object client.Object, eventType, reason, message string) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: named(object.GetName() + "." + reason + string(object.GetUID())), Type: eventType, Reason: reason, Message: message, LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{Kind: loose(object).GetKind(), Name: object.GetName(), UID: object.GetUID()},
	}
}

func aboutApp(event *corev1.Event) { event.InvolvedObject.FieldPath = "spec.containers{app}" }

// widget is a custom resource whose Ready condition has that status, or with "" that has no status.
func widget(name, readyStatus string) *unstructured.Unstructured {
	object := loose(configMap(name))
	object.SetGroupVersionKind(widgetKind)
	if readyStatus != "" {
		object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": readyStatus}}}
	}
	return object
}

func renamed(name string) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Name, p.UID, p.CreationTimestamp = name, types.UID(name+"-uid"), metav1.Now() }
}

func withReplicas(n int32) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Spec.Replicas, d.Status.Replicas, d.Status.UpdatedReplicas = &n, n, n }
}

func oldSetOf(d *appsv1.Deployment) *appsv1.ReplicaSet {
	return edited(replicaSetOf(d), func(s *appsv1.ReplicaSet) {
		s.Name, s.UID, s.Spec.Template.Spec.Containers[0].Image = "web-old", "old-uid", "shop/web:v1"
	})
}

func oldPodOf(set *appsv1.ReplicaSet, name string) *corev1.Pod {
	p := edited(podOf(set, name, set.Spec.Template), running)
	p.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "old"
	return p
}

func notReady(p *corev1.Pod) {
	setContainer(p, corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}})
}

const quotaMessage = `pods "web-abc-x" is forbidden: exceeded quota: q, requested: pods=1, used: pods=2, limited: pods=2`

func refusedByQuota(s *appsv1.ReplicaSet) {
	s.Status.Conditions = []appsv1.ReplicaSetCondition{{Type: appsv1.ReplicaSetReplicaFailure, Status: "True", Reason: "FailedCreate", Message: quotaMessage}}
}
