// Package e2e drives the kwait binary against the test cluster. test/README.md describes the scripts' commands.
package e2e

import (
	"context"
	"flag"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
	"github.com/kwait/kwait/test/proxy"
)

// ownCluster ends the name of a script that must not share its cluster, such as one about all nodes.
const ownCluster = "-own-cluster"

func TestMain(m *testing.M) {
	// Scripts mostly wait, so more can run at once than there are cores. The command line still overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		log.Fatal(err)
	}
	commands["json"] = usage("json PATTERN", 1, jsonLine)
	m.Run()
}

func TestScripts(t *testing.T) {
	shared := cluster.ForTest(t, cluster.Options{})
	bin, work := filepath.Join(shared.Dir(), "bin"), filepath.Join(shared.Dir(), "work")
	must(t, os.Mkdir(bin, 0o750))
	must(t, os.Mkdir(work, 0o750))
	kwait, err := programs.Kwait(t.Context(), shared.Dir(), raceFlag()...)
	must(t, err)
	must(t, os.Symlink(kwait, filepath.Join(bin, "kwait")))
	for _, name := range []string{"kubectl", "helm", "helm3"} {
		path, err := programs.Path(t.Context(), name)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	checkout, err := programs.Checkout(t.Context())
	must(t, err)

	testscript.Run(t, testscript.Params{
		Dir: "testdata", WorkdirRoot: work, RequireUniqueNames: true, Cmds: commands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("EXAMPLES", filepath.Join(checkout, "examples"))
			env.Setenv("CHART", filepath.Join(checkout, "test", "e2e", "testdata", "chart"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return setUp(env, shared)
		},
	})
}

// raceFlag gives kwait the race detector when the tests have it. A race then shows as exit code 66.
func raceFlag() []string {
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return []string{"-race"}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A script is the state of one running script.
type script struct {
	cluster   *cluster.Cluster
	proxy     *proxy.Proxy
	namespace string
	jobs      map[string]*job
	faults    []*proxy.Fault
	counted   int // the requests that the requests command has shown already
}

type scriptKey struct{}

func scriptOf(ts *testscript.TestScript) *script { return ts.Value(scriptKey{}).(*script) }

func setUp(env *testscript.Env, shared *cluster.Cluster) (err error) {
	ctx := context.Background()
	name := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")
	s := &script{cluster: shared, jobs: map[string]*job{}}
	env.Values[scriptKey{}] = s
	if strings.HasSuffix(name, ownCluster) {
		if s.cluster, err = cluster.Start(ctx, cluster.Options{}); err != nil {
			return err
		}
		env.Defer(func() {
			if err := s.cluster.Stop(); err != nil {
				env.T().Fatal(err)
			}
		})
	}
	if s.namespace, err = s.cluster.CreateNamespace(ctx, strings.ReplaceAll(strings.ToLower(name), "_", "-")); err != nil {
		return err
	}
	if s.proxy, err = proxy.Start(s.cluster.Config()); err != nil {
		return err
	}
	env.Defer(s.proxy.Close)
	env.Defer(func() { s.removeWorkloads(env.T()) })
	if err := fillInNamespace(env.WorkDir, s.namespace); err != nil {
		return err
	}

	home := filepath.Join(env.WorkDir, ".home")
	direct, proxied := filepath.Join(home, "direct"), filepath.Join(home, "proxied")
	env.Setenv("HOME", home)
	env.Setenv("NAMESPACE", s.namespace)
	env.Setenv("KUBECONFIG", direct)
	env.Setenv("PROXIED", proxied)
	env.Setenv("KUBECACHEDIR", filepath.Join(s.cluster.Dir(), "kubectl-cache"))
	if err := cluster.WriteKubeconfig(direct, s.cluster.Config(), s.namespace); err != nil {
		return err
	}
	return cluster.WriteKubeconfig(proxied, s.proxy.Config(s.cluster.Config()), s.namespace)
}

// fillInNamespace replaces $NAMESPACE in the script's files. Other variables stay, since tests of templates need them.
func fillInNamespace(dir, namespace string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(string(content), "$NAMESPACE", namespace)), 0o600)
	})
}
