package redact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const leak = "cannot reach https://a:SECRET@db"

func TestObjectRedactsACopy(t *testing.T) {
	exit := &corev1.ContainerStateTerminated{Message: leak}
	for name, object := range map[string]runtime.Object{
		"a pod": &corev1.Pod{Status: corev1.PodStatus{
			ContainerStatuses: []corev1.ContainerStatus{{LastTerminationState: corev1.ContainerState{Terminated: exit}}},
		}},
		"an Event": &corev1.Event{Message: leak},
	} {
		before := object.DeepCopyObject()
		got, err := json.Marshal(Object(object))
		must(t, err)
		if !strings.Contains(string(got), "https://a:***@db") || hasSecret(string(got)) || !reflect.DeepEqual(object, before) {
			t.Errorf("%s: got %s of %v", name, got, object)
		}
	}
}

func TestObjectKeepsTheOriginal(t *testing.T) {
	const source = `{message: L, spec: {message: L}, status: {url: L, errors: [L], operationState: {message: L}}}`
	object := parse(t, strings.ReplaceAll(source, "L", leak))
	before := object.DeepCopy()
	got := Object(object).DeepCopy().Object
	if !reflect.DeepEqual(Original(got), before.Object) || !reflect.DeepEqual(object, before) {
		t.Errorf("the original is %v", Original(got))
	}
	delete(got, originalField)
	want := `{message: R, spec: {message: L}, status: {url: L, errors: [R], operationState: {message: R}}}`
	if want := parse(t, strings.NewReplacer("L", leak, "R", Text(leak)).Replace(want)); !reflect.DeepEqual(got, want.Object) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkObject(b *testing.B) {
	object := parse(b, `{status: {observedGeneration: 1, conditions: [{type: Ready, status: "True", reason: Synced,
  message: The secret is up to date and has not expired, lastTransitionTime: "2030-01-02T03:04:05Z"}]}}`)
	for b.Loop() {
		if Object(object) != object {
			b.Fatal("it made a copy")
		}
	}
}
