package kinds

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestFindCondition(t *testing.T) {
	at := metav1.Unix(1, 0)
	ofPod := []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "no node"},
		{Type: corev1.PodReady, Status: corev1.ConditionTrue, Reason: "A", Message: "b", LastTransitionTime: at, ObservedGeneration: 2},
	}
	want := Condition{Status: metav1.ConditionTrue, Reason: "A", Message: "b", LastTransitionTime: at, ObservedGeneration: 2}
	if got := FindCondition(ofPod, corev1.PodReady); got != want {
		t.Errorf("got %+v", got)
	}
	if FindCondition(ofPod, corev1.PodScheduled).Trouble() != "" || FindCondition(ofPod, "Absent") != (Condition{}) {
		t.Error("a false or an absent condition has something to say")
	}
	withNoGeneration := []appsv1.ReplicaSetCondition{{Type: "A", Status: corev1.ConditionTrue, Message: "quota"}}
	if got := FindCondition(withNoGeneration, "A"); got.Trouble() != "quota" {
		t.Errorf("got %+v", got)
	}
}
