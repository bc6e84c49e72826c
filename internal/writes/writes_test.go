package writes

import (
	"fmt"
	"slices"
	"testing"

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
  - {manager: helm, operation: Apply, time: "2000-01-01T00:00:01Z", fieldsV1: {"f:spec": {"f:replicas": {}}}}
  - {manager: labeller, time: "2000-01-01T00:00:02Z", fieldsV1: {"f:metadata": {}}}
  - {manager: controller, subresource: status, time: "2000-01-01T00:00:03Z"}
  - {manager: untimed, fieldsV1: {"f:spec": {}}}
`
	want := []string{
		"helm/ apply=true second=1 spec=true map[f:spec:map[f:replicas:map[]]]",
		"labeller/ apply=false second=2 spec=false map[f:metadata:map[]]",
		"controller/status apply=false second=3 spec=false map[]",
		"untimed/ apply=false second=0 spec=true map[f:spec:map[]]",
	}
	for _, object := range []metav1.Object{&appsv1.Deployment{}, &unstructured.Unstructured{}} {
		if err := yaml.Unmarshal([]byte(saved), object); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, w := range Of(object) {
			got = append(got, fmt.Sprintf("%s/%s apply=%t second=%d spec=%t %v",
				w.Manager, w.Subresource, w.IsApply, w.Time.Second(), w.OwnsSpec(), w.Fields()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%T: got %v, want %v", object, got, want)
		}
	}
}
