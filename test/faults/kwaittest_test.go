package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/pkg/kwaittest"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

// fatalRecorder keeps what a test would have failed with.
type fatalRecorder struct {
	testing.TB
	fatal string
}

func (r *fatalRecorder) Fatal(args ...any) {
	r.fatal = fmt.Sprint(args...)
	runtime.Goexit()
}

func fatalOf(t *testing.T, test func(testing.TB)) string {
	recorder, done := &fatalRecorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(recorder)
	}()
	<-done
	return recorder.fatal
}

func TestKwaittest(t *testing.T) {
	t.Parallel()
	s := newSceneOn(t, cluster.ForTest(t, cluster.Options{}))
	s.create("web")
	deployments := s.cluster.Client.AppsV1().Deployments(s.namespace)
	web, err := deployments.Get(t.Context(), "web", metav1.GetOptions{})
	must(t, err)
	kwaittest.Ready(t, s.config, scheme.Scheme, web)

	web.ResourceVersion, web.Spec.Template.Spec.Containers[0].Image = "", "app:crash"
	web, err = deployments.Update(t.Context(), web, metav1.UpdateOptions{})
	must(t, err)
	id := target.ID{GroupKind: appsv1.SchemeGroupVersion.WithKind("Deployment").GroupKind(), Namespace: s.namespace, Name: web.Name}
	options := kwaittest.Options{Timeout: 90 * time.Second}
	options.Grace = time.Second
	fatal := fatalOf(t, func(t testing.TB) { kwaittest.Wait(t, s.config, options, target.Target{ID: id}) })
	for _, want := range []string{"deployment/web", "exit code 1", "pod/web-", "fatal: DATABASE_URL is not set"} {
		if !strings.Contains(fatal, want) {
			t.Errorf("the failure lacks %q:\n%s", want, fatal)
		}
	}
}

// The example can use only the public packages once it is a module of its own.
func TestTheExampleAsAModuleOfItsOwn(t *testing.T) {
	t.Parallel()
	checkout, err := programs.Checkout(t.Context())
	must(t, err)
	dir := t.TempDir()
	for from, to := range map[string]string{"examples/library/main.go": "main.go", "go.mod": "go.mod", "go.sum": "go.sum"} {
		content, err := os.ReadFile(filepath.Join(checkout, from))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, to), content, 0o600))
	}
	s := newScene(t, "web")
	s.makeReady("web")
	kubeconfig := filepath.Join(dir, "kubeconfig")
	must(t, cluster.WriteKubeconfig(kubeconfig, s.config, s.namespace))

	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "KUBECONFIG="+kubeconfig, "GOPROXY=off", "GOWORK=off")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, output)
		}
		return string(output)
	}
	run("mod", "edit", "-module=example.com/wait", "-require=github.com/kwait/kwait@v0.0.0", "-replace=github.com/kwait/kwait="+checkout)
	output := run("run", ".", writeFile(t, "web.yaml", manifest("apps/v1", "Deployment", s.namespace, "web")))
	if !strings.Contains(output, "1 of 1 ready") {
		t.Errorf("it prints:\n%s", output)
	}
}
