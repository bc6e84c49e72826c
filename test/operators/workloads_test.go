package operators

import "testing"

func TestPrometheus(t *testing.T) {
	b := newTestbed(t)
	b.startOperator(t, "prometheus-operator", "example/prometheus-operator-crd/*.yaml",
		"--web.listen-address=127.0.0.1:0")
	b.eachRound(t, 20, updatesOf("prometheus.yaml"))
}

func TestRollouts(t *testing.T) {
	b := newTestbed(t)
	// The controller can only listen on every interface. Given a port that does not exist, it runs without listening.
	b.startOperator(t, "rollouts-controller", "manifests/crds/*-crd.yaml",
		"--metricsPort=-1", "--healthzPort=-1", "--leader-elect=false", "--qps=200", "--burst=400")
	t.Run("canary", func(t *testing.T) { b.eachRound(t, 20, updatesOf("canary.yaml")) })
	t.Run("blue-green", func(t *testing.T) { b.eachRound(t, 20, updatesOf("blue-green.yaml")) })
}

// updatesOf applies a manifest with one image tag after another, and waits for each as a pipeline would.
func updatesOf(template string) func(*testing.T, round) {
	return func(t *testing.T, r round) {
		for _, step := range []struct{ name, tag string }{
			{"install", "v1"}, {"good update", "v2"}, {"crashing update", crash}, {"repair", "v3"},
		} {
			t.Run(step.name, func(t *testing.T) {
				manifest := render(t, template, t.TempDir(), "$TAG", step.tag)
				r.apply(t, manifest)
				if step.tag == crash {
					r.expect(t, r.crashes(), "-f", manifest)
				} else {
					r.expect(t, r.isReady(step.tag), "-f", manifest)
				}
			})
		}
	}
}
