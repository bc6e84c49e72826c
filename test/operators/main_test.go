// Package operators runs kwait against unmodified operators on the test cluster. test/README.md describes it.
package operators

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

var (
	rounds      = flag.Int("rounds", 20, "how often each update is made, since a wrong verdict is often a race")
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
}

func (b testbed) eachRound(t *testing.T, test func(*testing.T, round)) {
	for i := range *rounds {
		t.Run(fmt.Sprint("round-", i+1), func(t *testing.T) {
			t.Parallel()
			namespace, err := b.CreateNamespace(t.Context(), "round")
			must(t, err)
			test(t, round{testbed: b, namespace: namespace})
			must(t, b.Client.CoreV1().Namespaces().Delete(t.Context(), namespace, metav1.DeleteOptions{}))
		})
	}
}

// render copies a file of testdata into a folder, with each of its placeholders replaced, and returns the new path.
func render(t *testing.T, name, dir string, placeholdersAndValues ...string) string {
	template, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(strings.NewReplacer(placeholdersAndValues...).Replace(string(template))), 0o600))
	return path
}

func (r round) apply(t *testing.T, manifest string) {
	r.run(t, r.kubectl, "apply", "--validate=false", "-n", r.namespace, "-f", manifest)
}

// A state is what an update leads to, read from the cluster without kwait. It returns nil once it is reached.
type state func(context.Context) error

// expectPass runs kwait, which must pass, and not before the state is reached.
func (r round) expectPass(t *testing.T, deployed state, args ...string) {
	t.Helper()
	code, output := r.wait(t, args)
	if code != 0 {
		t.Errorf("exit code %d on a good release:\n%s", code, output)
	} else if err := deployed(t.Context()); err != nil {
		t.Errorf("passed too early, since %v:\n%s", err, output)
	}
	must(t, r.Await(t.Context(), "the release", deployed))
}

// expectFailure runs kwait, which must fail and name the cause.
func (r round) expectFailure(t *testing.T, broken state, cause string, args ...string) {
	t.Helper()
	code, output := r.wait(t, args)
	if code != 1 || !strings.Contains(output, cause) {
		t.Errorf("exit code %d on a bad release, want 1 and %q:\n%s", code, cause, output)
	}
	// Whatever kwait said, the repair that follows must have something to repair.
	must(t, r.Await(t.Context(), "the release to break", broken))
}

func (r round) wait(t *testing.T, args []string) (code int, output string) {
	common := []string{"-n", r.namespace, "--grace=10s", "--timeout=" + waitTimeout.String()}
	cmd := r.command(t, r.kwait, append(common, args...)...)
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(printed)
}

// podsAreReady is reached when all replicas are ready with that image tag.
func (r round) podsAreReady(tag string) state {
	return r.pods(tag, replicas, "ready", func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	})
}

// aPodCrashes is reached when a container of the crashing release has restarted.
func (r round) aPodCrashes() state {
	return r.pods(crash, 1, "restarting", func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.RestartCount > 0
		})
	})
}

func (r round) pods(tag string, want int, adjective string, counts func(corev1.Pod) bool) state {
	return func(ctx context.Context) error {
		pods, err := r.Client.CoreV1().Pods(r.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		got := 0
		for _, pod := range pods.Items {
			if strings.HasSuffix(pod.Spec.Containers[0].Image, ":"+tag) && counts(pod) {
				got++
			}
		}
		if got < want {
			return fmt.Errorf("%d of %d pods with the tag %s are %s", got, want, tag, adjective)
		}
		return nil
	}
}
