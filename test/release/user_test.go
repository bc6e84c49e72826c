package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

// A scene is what all the tests share: the snapshot, and a cluster with the Helm release "shop" in two namespaces.
// The release is healthy in the namespace good, and crashes in the namespace bad.
type scene struct {
	*snapshot
	cluster   *cluster.Cluster
	good, bad string
}

func newScene(t *testing.T) *scene {
	s := &scene{snapshot: buildSnapshot(t), cluster: cluster.ForTest(t, cluster.Options{})}
	var err error
	s.good, err = s.cluster.CreateNamespace(t.Context(), "good")
	must(t, err)
	s.bad, err = s.cluster.CreateNamespace(t.Context(), "bad")
	must(t, err)
	u := s.newUser(t)
	u.give("helm", "helm")
	u.set("CHART", filepath.Join(s.checkout, "test", "e2e", "testdata", "chart"))
	u.run(0, `helm install shop "$CHART" -n $GOOD && helm install shop "$CHART" -n $BAD --set tag=crash`)
	return s
}

// A user has an empty home folder, kubectl and no kwait. The kubeconfig's namespace has no release.
type user struct {
	t         *testing.T
	home, bin string
	env       []string
}

func (s *scene) newUser(t *testing.T) *user {
	u := &user{t: t, home: filepath.Join(t.TempDir(), "a home"), bin: t.TempDir()}
	kubeconfig := filepath.Join(u.home, ".kube", "config")
	must(t, os.MkdirAll(filepath.Dir(kubeconfig), 0o750))
	must(t, cluster.WriteKubeconfig(kubeconfig, s.cluster.Config(), "default"))
	u.set("HOME", u.home)
	u.set("PATH", u.bin+":/usr/bin:/bin:/usr/sbin:/sbin")
	u.set("GOOD", s.good)
	u.set("BAD", s.bad)
	u.give("kubectl", "kubectl")
	return u
}

func (u *user) set(variable, value string) { u.env = append(u.env, variable+"="+value) }

// give puts a pinned program on the user's PATH, under a name.
func (u *user) give(program, name string) {
	u.t.Helper()
	path, err := programs.Path(u.t.Context(), program)
	must(u.t, err)
	must(u.t, os.Symlink(path, filepath.Join(u.bin, name)))
}

// run gives what a shell command has printed. The command must exit with the code.
func (u *user) run(code int, command string) string {
	u.t.Helper()
	sh := exec.CommandContext(u.t.Context(), "sh", "-c", command)
	sh.Dir, sh.Env = u.home, u.env
	printed, err := sh.CombinedOutput()
	if sh.ProcessState.ExitCode() != code {
		u.t.Fatalf("%s: want exit code %d, got %v:\n%s", command, code, err, printed)
	}
	u.t.Logf("$ %s\n%s", command, printed)
	return string(printed)
}

// gates runs a command that waits for the release shop in $NAMESPACE, on the good release and on the bad one.
func (u *user) gates(command string) {
	u.t.Helper()
	wantText(u.t, u.run(0, "NAMESPACE=$GOOD; "+command), "1 of 1 ready")
	wantText(u.t, u.run(1, "NAMESPACE=$BAD; "+command), "fatal: DATABASE_URL is not set")
}

// hasNoKwait checks that no file or folder in the home folder is named after kwait, but in the caches that are named.
func (u *user) hasNoKwait(caches ...string) {
	u.t.Helper()
	find := "find ."
	for _, cache := range caches {
		find += " -name '" + cache + "' -prune -o"
	}
	if found := u.run(0, find+" -name '*kwait*' -print"); strings.TrimSpace(found) != "" {
		u.t.Errorf("these were left:\n%s", found)
	}
}
