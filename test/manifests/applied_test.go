// Package manifests holds kwait to one property on a real API server: a manifest that was applied never differs from its
// object, however it is spelt and whichever tool applied it, and a later change of an identifying field is noticed.
package manifests

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 1, "how many seeds to run")
)

const (
	objectsPerSeed = 60
	runsNowhere    = "the DaemonSet runs nowhere: check its node selector, affinity and tolerations"
)

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.manifests.example.com}
spec:
  group: manifests.example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func TestWhatWasAppliedPassesAndAChangeIsNoticed(t *testing.T) {
	c := cluster.ForTest(t, cluster.Options{})
	kwait, err := programs.Kwait(t.Context(), c.Dir())
	must(t, err)
	setup := newTrial(t, c, kwait)
	setup.run(widgets, "kubectl", "apply", "-f", "-")
	setup.run("", "kubectl", "wait", "--for=condition=Established", "crd/widgets.manifests.example.com")

	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		for i, tool := range []string{"client-side", "server-side", "helm3", "helm"} {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, tool), func(t *testing.T) {
				g := generator{Rand: rand.New(rand.NewPCG(seed, uint64(i))), repeatsVariables: tool == "client-side" || tool == "helm3"}
				newTrial(t, c, kwait).check(g, tool)
			})
		}
	}
}

// A trial has a folder and a namespace of its own.
type trial struct {
	*testing.T
	cluster               *cluster.Cluster
	kwait, dir, namespace string
}

func newTrial(t *testing.T, c *cluster.Cluster, kwait string) trial {
	namespace, err := c.CreateNamespace(t.Context(), "manifests")
	must(t, err)
	dir := t.TempDir()
	must(t, cluster.WriteKubeconfig(filepath.Join(dir, "kubeconfig"), c.Config(), namespace))
	return trial{T: t, cluster: c, kwait: kwait, dir: dir, namespace: namespace}
}

func (t trial) check(g generator, tool string) {
	files, objects := g.files(objectsPerSeed)
	must(t.T, os.MkdirAll(filepath.Join(t.dir, "chart", "templates"), 0o750))
	files["../Chart.yaml"] = "{apiVersion: v2, name: shop, version: 1.0.0}"
	for name, text := range files {
		must(t.T, os.WriteFile(filepath.Join(t.dir, "chart", "templates", name), []byte(text), 0o600))
	}

	// Each way to name the objects is the standard input and the arguments of a wait.
	ways := map[string][]string{"the files": {"", "-f", "chart/templates"}}
	if strings.HasPrefix(tool, "helm") {
		t.run("", tool, "install", "shop", "chart")
		ways = map[string][]string{
			"the release":       {"", "--helm", "shop"},
			"helm template":     {t.run("", tool, "template", "shop", "chart"), "-f", "-"},
			"helm get manifest": {t.run("", tool, "get", "manifest", "shop"), "-f", "-"},
		}
	} else {
		t.run("", "kubectl", "apply", "-f", "chart/templates", fmt.Sprint("--server-side=", tool == "server-side"))
	}

	for name, way := range ways {
		results := t.wait(way, "--timeout=30s")
		for _, o := range objects {
			got := results[o.name]
			if got.Status != "Current" || got.Warning != "" && got.Warning != runsNowhere {
				t.Errorf("by %s, %s is %+v. It was applied as:\n%s", name, o.name, got, o.text)
			}
		}
	}
	t.change(objects)
	for name, way := range ways {
		results := t.wait(way, "--timeout=0")
		for _, o := range objects {
			if got := results[o.name]; (got.Reason == "OtherRevision") != (o.change != "") {
				t.Errorf("by %s, %s is %+v after the change [%s] of:\n%s", name, o.name, got, o.change, o.text)
			}
		}
	}
}

// change writes as kubectl patch does.
func (t trial) change(objects []object) {
	client, err := dynamic.NewForConfig(t.cluster.Config())
	must(t.T, err)
	for _, o := range objects {
		if o.change == "" {
			continue
		}
		resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(o.version, o.kind))
		_, err := client.Resource(resource).Namespace(t.namespace).Patch(t.Context(), o.name, types.JSONPatchType,
			[]byte("["+o.change+"]"), metav1.PatchOptions{FieldManager: "kubectl-patch"})
		must(t.T, err)
	}
}

type result struct {
	Name, Status, Reason, Message, Warning string
	Children                               []result
}

// wait gives the result of each object by its name.
func (t trial) wait(way []string, timeout string) map[string]result {
	var stderr bytes.Buffer
	command := t.command(way[0], t.kwait, slices.Concat(way[1:], []string{timeout, "-o=json", "--fail-fast=false"})...)
	command.Stderr = &stderr
	output, _ := command.Output() // The summary tells more than the exit code.
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	var summary struct{ Resources []result }
	if err := json.Unmarshal(lines[len(lines)-1], &summary); err != nil {
		t.Fatalf("%s printed no summary: %s", command, &stderr)
	}
	results := map[string]result{}
	for _, resource := range summary.Resources {
		for _, next := range append(resource.Children, resource) {
			results[next.Name] = next
		}
	}
	return results
}

func (t trial) command(stdin, path string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), path, args...)
	command.Dir, command.Stdin = t.dir, strings.NewReader(stdin)
	command.Env = []string{"HOME=" + t.cluster.Dir(), "KUBECONFIG=" + filepath.Join(t.dir, "kubeconfig")}
	return command
}

func (t trial) run(stdin, program string, args ...string) string {
	path, err := programs.Path(t.Context(), program)
	must(t.T, err)
	var stderr bytes.Buffer
	command := t.command(stdin, path, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
