package operators

import (
	"bytes"
	"context"
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/test/cluster"
)

// A commit is the content of the repository.
type commit struct {
	tag, setting string
	// manifests is the file that the kustomization lists. Only app.yaml exists.
	manifests string
}

func TestFlux(t *testing.T) {
	b := newTestbed(t)
	ports, err := cluster.FreePorts(1)
	must(t, err)
	storage := fmt.Sprint("127.0.0.1:", ports[0])
	common := []string{"--metrics-addr=0", "--health-addr=0", "--concurrent=20"}
	b.startOperator(t, "source-controller", "config/crd/bases/*.yaml",
		append(common, "--storage-path="+t.TempDir(), "--storage-addr="+storage, "--storage-adv-addr="+storage)...)
	b.startOperator(t, "kustomize-controller", "config/crd/bases/*.yaml",
		append(common, "--no-remote-bases", "--requeue-dependency=1s")...)
	repositories := t.TempDir()
	server := serveGit(t, repositories)

	for _, wait := range []bool{true, false} {
		t.Run(fmt.Sprint("wait=", wait), func(t *testing.T) {
			b.eachRound(t, func(t *testing.T, r round) {
				repository := filepath.Join(repositories, r.namespace)
				r.run(t, "git", "init", "--initial-branch=main", repository)
				r.apply(t, render(t, "flux.yaml", t.TempDir(),
					"$URL", server+"/"+r.namespace, "$NAMESPACE", r.namespace, "$WAIT", strconv.FormatBool(wait)))
				testCommits(t, r, repository)
			})
		})
	}
}

func testCommits(t *testing.T, r round, repository string) {
	for _, step := range []struct {
		name string
		commit
	}{
		{"install", commit{"v1", "a", "app.yaml"}},
		{"good commit", commit{"v2", "a", "app.yaml"}},
		{"only configuration", commit{"v2", "b", "app.yaml"}},
		{"crashing commit", commit{crash, "b", "app.yaml"}},
		{"repair of the crash", commit{"v3", "b", "app.yaml"}},
		{"commit that does not build", commit{"v4", "b", "misspelt.yaml"}},
		{"repair of the build", commit{"v4", "b", "app.yaml"}},
	} {
		t.Run(step.name, func(t *testing.T) {
			args := []string{"kustomization/app", "--revision", r.push(t, repository, step.commit)}
			switch {
			case step.tag == crash:
				r.expectFailure(t, r.aPodCrashes(), crashCause, args...)
			case step.manifests != "app.yaml":
				r.expectFailure(t, r.buildFails(), step.manifests, args...)
			default:
				r.expectPass(t, r.isDeployed(step.commit), args...)
			}
		})
	}
}

// serveGit serves the repositories in a folder over HTTP, and returns the address.
func serveGit(t *testing.T, dir string) string {
	git, err := exec.LookPath("git")
	must(t, err)
	server := httptest.NewServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	})
	t.Cleanup(server.Close)
	return server.URL
}

// push commits straight into the repository that is served, and returns the commit's hash.
func (r round) push(t *testing.T, repository string, c commit) string {
	render(t, "app.yaml", repository, "$TAG", c.tag, "$SETTING", c.setting)
	render(t, "kustomization.yaml", repository, "$MANIFESTS", c.manifests)
	r.run(t, "git", "-C", repository, "add", "--all")
	r.run(t, "git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", c.tag)
	return r.run(t, "git", "-C", repository, "rev-parse", "HEAD")
}

func (r round) isDeployed(c commit) state {
	return func(ctx context.Context) error {
		settings, err := r.Client.CoreV1().ConfigMaps(r.namespace).Get(ctx, "settings", metav1.GetOptions{})
		if err != nil {
			return err
		}
		if got := settings.Data["setting"]; got != c.setting {
			return fmt.Errorf("the setting is %q, not %q", got, c.setting)
		}
		return r.podsAreReady(c.tag)(ctx)
	}
}

func (r round) buildFails() state {
	return func(ctx context.Context) error {
		path := "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/" + r.namespace + "/kustomizations/app"
		object, err := r.Client.CoreV1().RESTClient().Get().AbsPath(path).DoRaw(ctx)
		if err == nil && !bytes.Contains(object, []byte(`"reason":"BuildFailed"`)) {
			return fmt.Errorf("no condition says BuildFailed in %s", object)
		}
		return err
	}
}
