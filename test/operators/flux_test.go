package operators

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/test/cluster"
)

// A commit is the content of the repository.
type commit struct {
	tag, setting string
	// manifests is the file that the kustomization lists. Only app.yaml exists.
	manifests string
}

// startFlux starts the source and kustomize controllers. A Kustomization whose dependency is not ready tries again
// after the given time.
func startFlux(t *testing.T, requeueDependency time.Duration) testbed {
	b := newTestbed(t)
	ports, err := cluster.FreePorts(1)
	must(t, err)
	storage := fmt.Sprint("127.0.0.1:", ports[0])
	b.startFluxController(t, "source-controller",
		"--storage-path="+t.TempDir(), "--storage-addr="+storage, "--storage-adv-addr="+storage)
	b.startFluxController(t, "kustomize-controller", "--no-remote-bases", "--requeue-dependency="+requeueDependency.String())
	return b
}

func (b testbed) startFluxController(t *testing.T, name string, args ...string) {
	b.startOperator(t, name, "config/crd/bases/*.yaml", append(args, "--metrics-addr=0", "--health-addr=0", "--concurrent=20")...)
}

func (r round) kustomization(name string) string {
	return "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/" + r.namespace + "/kustomizations/" + name
}

func TestFlux(t *testing.T) {
	b := startFlux(t, time.Second)
	for _, wait := range []bool{true, false} {
		t.Run(fmt.Sprint("wait=", wait), func(t *testing.T) {
			b.eachRound(t, 20, func(t *testing.T, r round) {
				repo := r.newRepository(t)
				r.apply(t, render(t, "flux.yaml", t.TempDir(),
					"$URL", repo.url, "$NAMESPACE", r.namespace, "$WAIT", strconv.FormatBool(wait)))
				testCommits(t, r, repo)
			})
		})
	}
}

func testCommits(t *testing.T, r round, repo repository) {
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
			args := []string{"kustomization/app", "--revision", repo.push(t, files{
				"app.yaml":           expand(t, "app.yaml", "$TAG", step.tag, "$SETTING", step.setting),
				"kustomization.yaml": expand(t, "kustomization.yaml", "$MANIFESTS", step.manifests),
			})}
			switch {
			case step.tag == crash:
				r.expect(t, r.crashes(), args...)
			case step.manifests != "app.yaml":
				r.expect(t, fails(r.fieldHas(r.kustomization("app"), "status.conditions", "BuildFailed"), step.manifests), args...)
			default:
				r.expect(t, passes(r.isDeployed(step.commit)), args...)
			}
		})
	}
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
