package evaluate

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

func namespacedKind(group, kind, plural string) Kind {
	gvk := schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}
	return Kind{GVK: gvk, Plural: plural, Namespaced: true, HasStatus: true}
}

var (
	deployments  = namespacedKind("apps", "Deployment", "deployments")
	statefulSets = namespacedKind("apps", "StatefulSet", "statefulsets")
	daemonSets   = namespacedKind("apps", "DaemonSet", "daemonsets")
	jobs         = namespacedKind("batch", "Job", "jobs")
	claims       = namespacedKind("", "PersistentVolumeClaim", "persistentvolumeclaims")
	configMaps   = namespacedKind("", "ConfigMap", "configmaps")
	widgets      = namespacedKind("example.com", "Widget", "widgets")

	webSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
)

func metaOf(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name), Generation: 1, CreationTimestamp: metav1.NewTime(epoch),
	}
}

func podTemplate(probed bool) corev1.PodTemplateSpec {
	container := corev1.Container{Name: "app", Image: "web:2"}
	if probed {
		container.ReadinessProbe = &corev1.Probe{}
	}
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
}

// statefulSet wants one pod, of the revision "new".
func statefulSet(ready int32, probed bool) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: metaOf("web"),
		Spec:       appsv1.StatefulSetSpec{Selector: webSelector, Template: podTemplate(probed)},
		Status: appsv1.StatefulSetStatus{
			ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: ready, AvailableReplicas: ready,
			CurrentRevision: "new", UpdateRevision: "new",
		},
	}
}

// podOfWeb belongs to the object "web" of that kind.
func podOfWeb(owner Kind, name string, probed bool, state corev1.ContainerStatus) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metaOf(name), Spec: podTemplate(probed).Spec}
	pod.Labels = map[string]string{"app": "web", appsv1.StatefulSetRevisionLabel: "new"}
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(new(metaOf("web")), owner.GVK)}
	state.Name = "app"
	pod.Spec.NodeName = "node-" + name
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{state}}
	if state.Ready {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return pod
}

func upSince(at float64, restarts int32) corev1.ContainerStatus {
	running := &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(second(at))}
	return corev1.ContainerStatus{Ready: true, RestartCount: restarts, State: corev1.ContainerState{Running: running}}
}

var lacksSecret = corev1.ContainerStatus{State: corev1.ContainerState{
	Waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: `secret "keys" not found`},
}}

// widget has a Ready condition of that status, or with "" no status.
func widget(ready string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(widgets.GVK)
	object.SetNamespace("shop")
	object.SetName("web")
	object.SetUID("web")
	object.SetGeneration(1)
	if ready != "" {
		object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": ready}}}
	}
	return object
}

func eventAbout(kind Kind, eventType, why string, at float64) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metaOf("web." + why), Type: eventType, Reason: why, Message: "about " + why,
		InvolvedObject: corev1.ObjectReference{Kind: kind.GVK.Kind, Name: "web", UID: "web"},
		LastTimestamp:  metav1.NewTime(second(at)),
	}
}
