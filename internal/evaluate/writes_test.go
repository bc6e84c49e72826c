package evaluate

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestWritesAreTheSameTypedOrNot(t *testing.T) {
	const saved = `
apiVersion: apps/v1
kind: Deployment
metadata:
  managedFields:
  - {manager: helm, time: "2000-01-01T00:00:01Z", fieldsV1: {"f:spec": {"f:replicas": {}}}}
  - {manager: labeller, time: "2000-01-01T00:00:02Z", fieldsV1: {"f:metadata": {}}}
  - {manager: controller, subresource: status, time: "2000-01-01T00:00:03Z"}
  - {manager: untimed, fieldsV1: {"f:spec": {}}}
`
	second := func(n int) metav1.Time { return metav1.Date(2000, 1, 1, 0, 0, n, 0, time.UTC) }
	want := []write{
		{"helm", "", second(1), true}, {"labeller", "", second(2), false}, {"controller", "status", second(3), false},
	}
	for _, object := range []Object{&appsv1.Deployment{}, &unstructured.Unstructured{}} {
		if err := yaml.Unmarshal([]byte(saved), object); err != nil {
			t.Fatal(err)
		}
		got := writesOf(object)
		for i := range got {
			got[i].at.Time = got[i].at.UTC()
		}
		if !slices.Equal(got, want) {
			t.Errorf("%T: got %v, want %v", object, got, want)
		}
	}
}
