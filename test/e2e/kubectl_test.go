package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

// A comparison gives kubectl wait and kwait the same arguments, on the objects of testdata/kubectl/cluster.yaml.
type comparison struct {
	// args are split at spaces.
	args           string
	kubectl, kwait int
	// then is a kubectl command for when kubectl wait has ended, and kwait must still be waiting.
	then string
	// difference is the row of docs/kubectl.md that this case shows.
	difference string
}

var agreements = []comparison{
	{args: "deploy/web --for=condition=Available"},
	{args: "Deployment/web --for condition=available"},
	{args: "deployments.apps/web --for=condition=AVAILABLE=true --timeout=0"},
	{args: "deployments.v1.apps web --for=condition=Progressing --timeout=-1s"},
	{args: "deploy web stuck --for=condition=Progressing"},
	{args: "deploy/stuck --for=condition=Available=False"},
	{args: "deploy/stuck --for=condition=Available --timeout=0", kubectl: 1, kwait: 3},
	{args: "deploy/web deploy/stuck --for=condition=Available --timeout=5s", kubectl: 1, kwait: 3},
	{args: "deploy/web --for=condition=Unheard --timeout=0", kubectl: 1, kwait: 3},
	{args: "job/succeeded --for=condition=Complete"},
	{args: "job/failed --for=condition=Failed"},
	{args: "job/succeeded --for=condition=Failed --timeout=0", kubectl: 1, kwait: 1},

	{args: "pods -l app=web --for=condition=Ready"},
	{args: "po --selector=app=stuck --for=condition=Ready=false"},
	{args: "pods -l app=stuck --for=condition=Ready --timeout=0", kubectl: 1, kwait: 3},
	{args: "pods -l app=none --for=condition=Ready --timeout=0", kubectl: 1, kwait: 3},
	{args: "pods -A -l app=web --for=condition=Ready"},
	{args: "pods -l job-name=succeeded --for=jsonpath={.status.phase}=Succeeded"},
	{args: "pods -l job-name=failed --for=jsonpath={.status.phase}=Failed"},
	{args: "pods --field-selector=status.phase=Succeeded --for=condition=PodScheduled"},
	{args: "deploy,rs -l app=web --for=jsonpath={.status.readyReplicas}=2"},
	{args: "deploy --all --for=condition=Available --timeout=0", kubectl: 1, kwait: 3},
	{args: "nodes --all --for=condition=Ready"},
	{args: "svc/kubernetes -n default --for=create"},
	{args: "-f manifests/web.yaml --for=condition=Available"},
	{args: "-f other-image.yaml --for=condition=Available"},
	{args: "-f manifests -R --for=condition=Available --timeout=0", kubectl: 1, kwait: 3},
	{args: "-f manifests -R -l app=web --for=condition=Available"},

	{args: "cm/settings --for=jsonpath={.data.stage}=live"},
	{args: "cm/settings --for=jsonpath=.data.stage=live"},
	{args: "cm/settings --for=jsonpath={data.stage}='live'"},
	{args: "cm/settings --for=jsonpath={.data.stage}=Live --timeout=0", kubectl: 1, kwait: 3},
	{args: "cm/settings --for=jsonpath={.data.padded}=x"},
	{args: "cm/settings --for=jsonpath={.data.empty}"},
	{args: "cm/settings --for=jsonpath={.data}"},
	{args: "cm/settings --for=jsonpath={.data}=live --timeout=0", kubectl: 1, kwait: 3},
	{args: "cm/settings --for=jsonpath={.data.absent} --timeout=0", kubectl: 1, kwait: 3},
	{args: `cm/settings --for=jsonpath={.metadata.labels.app\.kubernetes\.io/name}=shop`},
	{args: `svc/web --for=jsonpath={.spec.ports[?(@.name=="https")].port}=443`},
	{args: "svc/web --for=jsonpath={.spec.ports[-1].port}=443"},
	{args: "svc/web --for=jsonpath={.spec.ports[2].port} --timeout=0", kubectl: 1, kwait: 3},
	{args: "svc/web --for=jsonpath={.spec.ports[*].protocol}=TCP --timeout=0", kubectl: 1, kwait: 3},
	{args: "pods -l app=web --for=jsonpath={.status.containerStatuses[0].ready}=true"},

	{args: "deploy/stuck job/failed --for=create"},
	{args: "deploy/web --for=create --for=condition=Available"},
	{args: "cm/absent --for=create --timeout=5s", kubectl: 1, kwait: 3},
	{args: "cm/absent --for=delete"},
	{args: "pods -l app=none --for=DELETE"},
	{args: "cm/settings --for=delete --timeout=0", kubectl: 1, kwait: 3},
	{args: "pod/leaving --for=delete --timeout=5s", kubectl: 1, kwait: 3},

	{args: "--for=create", kubectl: 1, kwait: 2},
	{args: "deploy --for=condition=Available", kubectl: 1, kwait: 2},
	{args: "deploy/web -l app=web --for=condition=Available", kubectl: 1, kwait: 2},
	{args: "deplyo/web --for=delete", kubectl: 1, kwait: 2},
	{args: "-f absent.yaml --for=delete", kubectl: 1, kwait: 2},
	{args: "deploy/web --for=Available", kubectl: 1, kwait: 2},
	{args: "deploy/web --for=jsonpath={.spec.replicas}=", kubectl: 1, kwait: 2},
	{args: "deploy/web --for=jsonpath={.spec[}=1", kubectl: 1, kwait: 2},
	{args: "deploy/web --for=create --timeout=5", kubectl: 1, kwait: 2},
}

var differences = []comparison{
	// This one takes kubectl's 30 seconds, so it starts first.
	{difference: "Default timeout", args: "cm/slow --for=jsonpath={.metadata.labels.done}", kubectl: 1, then: "label cm/slow done=yes"},
	{difference: "Exit codes", args: "deploy/web --for=condition=Available --as=nobody", kubectl: 1, kwait: 4},
	{difference: "No `--for`", args: "deploy/web", kubectl: 1},
	{difference: "Missing objects", args: "cm/late --for=jsonpath={.metadata.uid}", kubectl: 1, then: "create configmap late"},
	{difference: "Selectors", args: "pods -l run=late --for=condition=Ready", kubectl: 1, then: "run late --image=app:1"},
	{difference: "Repeated `--for`", args: "deploy/stuck --for=condition=Available --for=condition=Progressing --timeout=0", kubectl: byVersion, kwait: 3},
	{difference: "Repeated `--for`", args: "cm/absent --for=create --for=delete --timeout=5s", kubectl: byVersion, kwait: 2},
	{difference: "Failed objects", args: "job/failed --for=condition=Complete --timeout=10s", kubectl: 1, kwait: 1},
	{difference: "Objects being deleted", args: "pod/leaving --for=condition=Ready --timeout=0", kwait: 3},
	{difference: "Deletion", args: "deploy/deleted --for=delete --timeout=0", kwait: 3},
	{difference: "Skipped objects", args: "-f skipped.yaml --for=condition=Available --timeout=0", kubectl: 1},
	{difference: "`-R`", args: "-f manifests --for=condition=Available --timeout=0", kubectl: 1},
	{difference: "`-n`", args: "-f elsewhere.yaml -n kube-system --for=jsonpath={.spec.clusterIP}", kubectl: 1},
	{difference: "Paths that do not fit", args: "cm/list --for=jsonpath={.data.*}=1", kubectl: 1, then: `patch cm/list -p {"data":{"b":null}}`},
	{difference: "`-o`", args: "deploy/web --for=create -o yaml", kwait: 2},
	{difference: "`--local`", args: "-f manifests/web.yaml --local --for=create", kwait: 2},
}

// byVersion is kubectl's exit code where all but the last --for is unmet: 0 if it takes just one, and 1 otherwise.
const byVersion = -1

func TestSideBySideWithKubectl(t *testing.T) {
	t.Parallel()
	tools := newSideBySide(t)
	for _, args := range []string{
		"create -f cluster.yaml",
		"create configmap list --from-literal=a=1 --from-literal=b=2",
		"wait deploy/web deploy/deleted --for=jsonpath={.status.availableReplicas} --timeout=2m",
		"wait deploy/web --for=jsonpath={.status.availableReplicas}=2 --timeout=2m",
		"wait deploy/stuck --for=jsonpath={.status.replicas}=1 --timeout=2m",
		"wait job/succeeded --for=condition=Complete --timeout=2m",
		"wait job/failed --for=condition=Failed --timeout=2m",
		"wait pod/leaving --for=condition=Ready --timeout=2m",
		"delete pod/leaving deploy/deleted --wait=false",
	} {
		tools.mustKubectl(t, args)
	}
	help := tools.mustKubectl(t, "wait --help")
	takesSeveralGoals, waitsForCreation := strings.Contains(help, "--for=[]"), strings.Contains(help, "--for=create")

	for _, c := range slices.Concat(differences, agreements) {
		if c.kubectl == byVersion {
			if c.kubectl = 0; takesSeveralGoals {
				c.kubectl = 1
			}
		}
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			if !waitsForCreation && strings.Contains(c.args, "--for=create") {
				t.Skip("this kubectl has no --for=create")
			}
			if c.difference == "" && (c.kubectl == 0) != (c.kwait == 0) {
				t.Fatal("the case expects a difference: document it, and list it with the others")
			}
			tools.compare(t, c)
		})
	}
	t.Run("-o name", func(t *testing.T) {
		const args = "deploy/web cm/settings node/node-1 --for=jsonpath={.metadata.uid} -o name"
		got, err := tools.command(t, tools.kwait, args).Output()
		if want := tools.mustKubectl(t, "wait "+args); err != nil || string(got) != want {
			t.Errorf("kwait printed %q (%v), and kubectl %q", got, err, want)
		}
	})
}

func TestDifferencesFromKubectlAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/kubectl.md")
	must(t, err)
	_, table, _ := strings.Cut(string(page), "| Subject |")
	var documented, shown []string
	for _, row := range regexp.MustCompile(`(?m)^\| (.+?) \|`).FindAllStringSubmatch(table, -1) {
		documented = append(documented, row[1])
	}
	for _, c := range differences {
		shown = append(shown, c.difference)
	}
	slices.Sort(documented)
	slices.Sort(shown)
	if shown = slices.Compact(shown); !slices.Equal(documented, shown) {
		t.Errorf("docs/kubectl.md lists\n%q\nbut the test shows\n%q", documented, shown)
	}
}

// sideBySide runs both programs in one namespace of one cluster.
type sideBySide struct {
	cluster        *cluster.Cluster
	kubectl, kwait string
	env            []string
}

func newSideBySide(t *testing.T) *sideBySide {
	t.Helper()
	c := cluster.ForTest(t, cluster.Options{})
	kubectl, err := programs.Path(t.Context(), "kubectl")
	must(t, err)
	kwait, err := programs.Kwait(t.Context(), c.Dir(), raceFlag()...)
	must(t, err)
	namespace, err := c.CreateNamespace(t.Context(), "kubectl")
	must(t, err)
	kubeconfig := filepath.Join(c.Dir(), "side-by-side")
	must(t, cluster.WriteKubeconfig(kubeconfig, c.Config(), namespace))
	env := []string{"HOME=" + c.Dir(), "KUBECONFIG=" + kubeconfig, "GORACE=atexit_sleep_ms=0"}
	return &sideBySide{cluster: c, kubectl: kubectl, kwait: kwait, env: env}
}

func (s *sideBySide) command(t *testing.T, program, args string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, strings.Fields(args)...)
	cmd.Dir, cmd.Env = filepath.Join("testdata", "kubectl"), s.env
	s.cluster.Adopt(cmd)
	return cmd
}

func (s *sideBySide) mustKubectl(t *testing.T, args string) string {
	t.Helper()
	out, err := s.command(t, s.kubectl, args).CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s *sideBySide) compare(t *testing.T, c comparison) {
	t.Helper()
	kwait, ours := s.command(t, s.kwait, c.args), &output{written: make(chan struct{}, 1)}
	kwait.Stdout, kwait.Stderr = ours, ours
	must(t, kwait.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = kwait.Wait() // The exit code is checked below.
	}()

	kubectl := s.command(t, s.kubectl, "wait "+c.args)
	if theirs, err := kubectl.CombinedOutput(); kubectl.ProcessState.ExitCode() != c.kubectl {
		t.Errorf("kubectl wait: %v, want exit code %d\n%s", err, c.kubectl, theirs)
	}
	if c.then != "" {
		select {
		case <-ours.written:
		case <-ended:
		}
		if strings.Contains(ours.String(), "✓") {
			t.Errorf("kwait did not wait:\n%s", ours)
		}
		s.mustKubectl(t, c.then)
	}
	if <-ended; kwait.ProcessState.ExitCode() != c.kwait {
		t.Errorf("kwait: %s, want exit code %d\n%s", kwait.ProcessState, c.kwait, ours)
	}
}
