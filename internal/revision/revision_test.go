package revision

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/pkg/target"
)

func TestReferences(t *testing.T) {
	for _, test := range []struct {
		manifest, live string
		want           likeness
	}{
		{"nginx:1", "nginx:1", same},
		{"nginx", "nginx:latest", same},
		{"nginx:latest", "docker.io/library/nginx", same},
		{"library/nginx:1", "index.docker.io/nginx:1", same},
		{"org/app:1", "registry-1.docker.io/org/app:1", same},
		{"Registry.Example.com/app:1", "registry.example.com/app:1", same},
		{"localhost:5000/app", "localhost:5000/app:latest", same},
		{"app:1", "app:1@sha256:aa", same},
		{"app", "app@sha256:aa", same},
		{"app:1@sha256:aa", "app@sha256:aa", same},
		{"NOT valid", "NOT valid", same},

		{"nginx:1", "mirror.example.com/nginx:1", moved},
		{"nginx:1", "mirror.example.com:5000/hub/library/nginx:1@sha256:aa", moved},
		{"ghcr.io/org/app:1", "mirror.example.com/ghcr.io/org/app:1", moved},
		{"localhost/app:1", "app:1", moved},
		{"org/app@sha256:aa", "mirror.example.com/app@sha256:aa", moved},

		{"app:2", "app@sha256:aa", untagged},

		{"app:2", "app:1", different},
		{"app:2", "app:1@sha256:aa", different},
		{"app:1", "app:10", different},
		{"app:V1", "app:v1", different},
		{"app", "app:1", different},
		{"app:1", "app", different},
		{"app:1", "myapp:1", renamed},
		{"app:2", "mirror.example.com/app:1", different},
		{"app:1@sha256:bb", "app:1@sha256:aa", different},
		{"app:1@sha256:aa", "app:1", different},
		{"host:1/app", "host:1/other", renamed},
	} {
		if got := compareReferences(test.manifest, test.live); got != test.want {
			t.Errorf("manifest %s, live %s: likeness %d, want %d", test.manifest, test.live, got, test.want)
		}
	}
}

func TestImages(t *testing.T) {
	const spec = `{initContainers: [{name: setup, image: "setup:1"}], containers: [{name: app, image: "app:1"}, {name: triggered, image: " "}]}`
	const template = `{template: {spec: ` + spec + `}}`
	both := []target.Image{{Container: "setup", Reference: "setup:1"}, {Container: "app", Reference: "app:1"}}
	for text, want := range map[string][]target.Image{
		`apiVersion: v1, kind: Pod, spec: ` + spec:                                           both,
		`apiVersion: v1, kind: ReplicationController, spec: ` + template:                     both,
		`apiVersion: apps/v1, kind: Deployment, spec: ` + template:                           both,
		`apiVersion: apps/v1, kind: StatefulSet, spec: ` + template:                          both,
		`apiVersion: apps/v1, kind: DaemonSet, spec: ` + template:                            both,
		`apiVersion: apps/v1, kind: ReplicaSet, spec: ` + template:                           both,
		`apiVersion: batch/v1, kind: Job, spec: ` + template:                                 both,
		`apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: ` + template + `}}`: both,
		`apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: ` + template:                 both,

		`apiVersion: serving.knative.dev/v1, kind: Service, spec: {template: {spec: {containers: [{image: app}]}}}`: {{Reference: "app"}},

		`apiVersion: v1, kind: ReplicationController`:                                                  nil,
		`apiVersion: example.com/v1, kind: Pod, spec: ` + spec:                                         nil,
		`apiVersion: example.com/v1, kind: A, spec: {template: text}`:                                  nil,
		`apiVersion: example.com/v1, kind: A, spec: {template: {spec: {containers: [7, {image: 1}]}}}`: nil,
	} {
		loose := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &loose.Object); err != nil {
			t.Fatal(err)
		}
		forms := []runtime.Object{loose}
		if typed, err := scheme.Scheme.New(loose.GroupVersionKind()); err == nil {
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, typed); err != nil {
				t.Fatal(err)
			}
			forms = append(forms, typed)
		}
		for _, object := range forms {
			var got []target.Image
			for _, image := range imagesOf(loose.GroupVersionKind().GroupKind(), object) {
				got = append(got, image.Image)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s as %T:\n%s", text, object, diff)
			}
		}
	}
}

func TestCompare(t *testing.T) {
	live := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"commit": "abc"},
			Annotations: map[string]string{"build": "7"}},
		Spec: corev1.PodSpec{Containers: []corev1.Container{
			{Name: "proxy", Image: "proxy:9"}, {Name: "app", Image: "mirror.example.com/app:1"},
			{Name: "pinned", Image: "tool@sha256:aa"},
		}},
	}
	images := func(pairs ...string) *target.Manifest {
		manifest := &target.Manifest{}
		for _, pair := range pairs {
			container, reference, _ := strings.Cut(pair, "=")
			manifest.Images = append(manifest.Images, target.Image{Container: container, Reference: reference})
		}
		return manifest
	}
	const mirrored = "container app has image mirror.example.com/app:1, but the manifest says app:1"
	match := Result{}
	for name, test := range map[string]struct {
		manifest *target.Manifest
		strict   bool
		want     Result
	}{
		"no manifest":       {want: match},
		"added containers":  {manifest: images("proxy=proxy:9"), strict: true, want: match},
		"unnamed container": {manifest: images("=mirror.example.com/app:1"), want: match},
		"old image": {manifest: images("proxy=proxy:10"),
			want: Result{ImagesDiffer: true,
				Message: "container proxy has image proxy:9, but the manifest says proxy:10"}},
		"image of another container": {manifest: images("app=proxy:9"),
			want: Result{ImagesDiffer: true,
				Message: "container app has image mirror.example.com/app:1, but the manifest says proxy:9", Field: "containers[app].image"}},
		"new container": {manifest: images("cache=redis"),
			want: Result{ImagesDiffer: true,
				Message: "container cache with image redis is in the manifest, but not yet in the cluster"}},
		"mirror": {manifest: images("app=app:1"),
			want: Result{Assumption: mirrored + "; taken to be a mirror of it"}},
		"strict mirror": {manifest: images("app=app:1"), strict: true,
			want: Result{ImagesDiffer: true, Message: mirrored, Field: "containers[app].image"}},
		"mirror and an old image": {manifest: images("app=app:1", "proxy=proxy:10"),
			want: Result{ImagesDiffer: true,
				Message: "container proxy has image proxy:9, but the manifest says proxy:10"}},
		"tag replaced": {manifest: images("pinned=tool:2"),
			want: Result{ImagesDiffer: true,
				Message: "container pinned has image tool@sha256:aa, but the manifest says tool:2", Field: "containers[pinned].image"}},
		"marks": {manifest: &target.Manifest{Labels: map[string]string{"commit": "abc"},
			Annotations: map[string]string{"build": "7"}}, want: match},
		"old label": {manifest: &target.Manifest{Labels: map[string]string{"commit": "def"}},
			want: Result{MarksDiffer: true, Message: `label commit is "abc", but the manifest says "def"`}},
		"absent annotation": {manifest: &target.Manifest{Annotations: map[string]string{"commit": ""}},
			want: Result{MarksDiffer: true, Message: `annotation commit is not set, but the manifest says ""`}},
	} {
		if diff := cmp.Diff(test.want, Compare(test.manifest, live, test.strict)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
