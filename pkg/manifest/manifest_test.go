package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/pkg/manifest"
	"github.com/kwait/kwait/pkg/target"
)

func ExampleRead() {
	options := manifest.Options{Paths: []string{"../../examples/bad-release"}, Namespace: "shop"}
	targets, _, err := manifest.Read(context.Background(), options)
	if err != nil {
		panic(err)
	}
	fmt.Println(targets[0].ID)
	// Output: deployment/web in shop
}

func ExampleFromObjects() {
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "1", Generation: 7}}
	web.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: "shop/web:2"}}
	targets, err := manifest.FromObjects(scheme.Scheme, web)
	if err != nil {
		panic(err)
	}
	fmt.Println(targets[0].ID, targets[0].Manifest.Generation, targets[0].Manifest.Images[0].Reference)
	// Output: deployment/web in shop 7 shop/web:2
}

func TestErrorsSpeakOfGo(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"nested/deep/a.yaml":      "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"base/kustomization.yaml": "resources: []",
		"other.yaml":              "{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}",
		"generated.yaml":          "{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-}}",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	in := func(name string) []string { return []string{filepath.Join(dir, name)} }
	for _, test := range []struct {
		options manifest.Options
		want    string
	}{
		{manifest.Options{}, "Options.Paths"},
		{manifest.Options{Paths: []string{"-"}}, "Options.Stdin"},
		{manifest.Options{Paths: in("nested")}, "Options.Recursive"},
		{manifest.Options{Paths: in("base")}, "Options.Kustomizations"},
		{manifest.Options{Paths: in("other.yaml")}, "Options.Kustomizations"},
		{manifest.Options{Paths: in("generated.yaml")}, "FromObjects"},
		{manifest.Options{Kustomizations: in("nested")}, "Options.Paths"},
		{manifest.Options{Kustomizations: in("other.yaml")}, "Options.Paths"},
		{manifest.Options{Paths: in("nested/deep"), Checks: target.Checks{Match: []string{"commit"}}}, "Checks.Match"},
	} {
		_, _, err := manifest.Read(t.Context(), test.options)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(" "+err.Error(), " -") {
			t.Errorf("%+v gives %v; want %s and no flag", test.options, err, test.want)
		}
	}
	if _, err := manifest.FromObjects(runtime.NewScheme(), &corev1.Pod{}); err == nil || !strings.Contains(err.Error(), "scheme") {
		t.Errorf("an unknown type gives %v", err)
	}
}
