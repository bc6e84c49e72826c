// Package operators runs kwait against unmodified operators on the test cluster. test/README.md describes it.
package operators

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

var (
	rounds      = flag.Int("rounds", 0, "how often each update is made, since a wrong verdict is often a race; 0 leaves it to the test")
	waitTimeout = flag.Duration("wait-timeout", 3*time.Minute, "kwait's --timeout")
)

const (
	// replicas is that of every manifest in testdata.
	replicas = 2
	// crash is the image tag that makes a simulated container crash, and crashCause what kwait must then say.
	crash      = "crash"
	crashCause = "exit code 1"
)

func TestMain(m *testing.M) {
	// Rounds mostly wait, so more can run at once than there are cores. The command line still overrides this.
	if err := flag.Set("test.parallel", "10"); err != nil {
		log.Fatal(err)
	}
	if os.Getenv(argoCDEnv) != "" && checkIsolation() != nil {
		log.Fatalf("restarting in a network namespace, as Argo CD needs: %v", restartIsolated())
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testbed is a cluster with kwait and kubectl.
type testbed struct {
	*cluster.Cluster
	kwait, kubectl string
}

func newTestbed(t *testing.T) testbed {
	c := cluster.ForTest(t, cluster.Options{})
	kwait, kwaitErr := programs.Kwait(t.Context(), c.Dir())
	kubectl, kubectlErr := programs.Path(t.Context(), "kubectl")
	must(t, errors.Join(kwaitErr, kubectlErr))
	return testbed{Cluster: c, kwait: kwait, kubectl: kubectl}
}

func (b testbed) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = []string{
		"HOME=" + b.Dir(), "KUBECONFIG=" + b.Kubeconfig(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
	}
	b.Adopt(cmd)
	return cmd
}

// run returns the output of a program, which must succeed.
func (b testbed) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := b.command(t, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// startOperator installs the CRDs that match a pattern within the operator's module, and starts it.
func (b testbed) startOperator(t *testing.T, name, crdPattern string, args ...string) {
	source, err := programs.SourceDir(t.Context(), name)
	must(t, err)
	crds, err := filepath.Glob(filepath.Join(source, crdPattern))
	must(t, err)
	files := "--filename=" + strings.Join(crds, ",")
	b.run(t, b.kubectl, "create", files)
	b.run(t, b.kwait, files)
	must(t, b.StartProgram(t.Context(), name, args...))
	b.showLogOnFailure(t, name)
}

func (b testbed) showLogOnFailure(t *testing.T, name string) {
	t.Cleanup(func() {
		if t.Failed() {
			const tail = 3000
			output, err := os.ReadFile(filepath.Join(b.Dir(), name+".log"))
			must(t, err)
			t.Logf("the end of %s's log:\n%s", name, output[max(0, len(output)-tail):])
		}
	})
}

// A round is one pass through a test's updates, in a namespace of its own.
type round struct {
	testbed
	namespace string
	// workDir is where kwait runs, unless it is empty.
	workDir string
}

func (b testbed) eachRound(t *testing.T, usualRounds int, test func(*testing.T, round)) {
	for i := range cmp.Or(*rounds, usualRounds) {
		t.Run(fmt.Sprint("round-", i+1), func(t *testing.T) {
			t.Parallel()
			namespace, err := b.CreateNamespace(t.Context(), "round")
			must(t, err)
			r := round{testbed: b, namespace: namespace}
			t.Cleanup(func() { r.deleteNamespace(t) })
			test(t, r)
		})
	}
}

func (r round) deleteNamespace(t *testing.T) {
	must(t, r.Client.CoreV1().Namespaces().Delete(context.WithoutCancel(t.Context()), r.namespace, metav1.DeleteOptions{}))
}

// A scenario is a series of commits, and the waits for them.
type scenario struct {
	name string
	run  func(*testing.T, round)
}

// eachScenario runs ten rounds of each scenario.
func (b testbed) eachScenario(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			b.eachRound(t, 10, s.run)
		})
	}
}

// expand returns a file of testdata, with each of its placeholders replaced.
func expand(t *testing.T, name string, placeholdersAndValues ...string) string {
	template, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return strings.NewReplacer(placeholdersAndValues...).Replace(string(template))
}

// render expands a file of testdata into a folder, and returns the new path.
func render(t *testing.T, name, dir string, placeholdersAndValues ...string) string {
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(expand(t, name, placeholdersAndValues...)), 0o600))
	return path
}

func (r round) apply(t *testing.T, manifest string) {
	r.run(t, r.kubectl, "apply", "--validate=false", "-n", r.namespace, "-f", manifest)
}

// create creates the objects of a manifest, which name their own namespaces.
func (b testbed) create(t *testing.T, manifest string) {
	path := filepath.Join(t.TempDir(), "manifest.yaml")
	must(t, os.WriteFile(path, []byte(manifest), 0o600))
	b.run(t, b.kubectl, "create", "--validate=false", "-f", path)
}

// patch merges JSON into the object at a path of the API.
func (b testbed) patch(t *testing.T, path, content string) {
	t.Helper()
	request := b.Client.CoreV1().RESTClient().Patch(types.MergePatchType).AbsPath(path).Body([]byte(content))
	must(t, request.Do(t.Context()).Error())
}

func (b testbed) annotate(t *testing.T, path, key, value string) {
	t.Helper()
	b.patch(t, path, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value))
}
