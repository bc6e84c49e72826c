package faults

import (
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/test/proxy"
)

func TestLibraryInSeveralClusters(t *testing.T) {
	t.Parallel()
	up, down, unused := newScene(t, "web"), newScene(t, "web"), newScene(t)
	up.makeReady("web")
	down.proxy.Refuse()
	configs := map[string]*rest.Config{"up": up.config, "down": down.config, "unused": unused.config}
	r, err := resolver.NewForConfigs(configs, resolver.Options{})
	must(t, err)
	targets := []target.Target{{ID: up.ids("web")[0]}, {ID: down.ids("web")[0]}, target.HelmRelease(down.namespace, "shop")}
	targets[0].ID.Context, targets[1].ID.Context, targets[2].ID.Context = "up", "down", "down"

	// Helm's records have no kind to look up, and must end the wait all the same.
	for _, unreachable := range targets[1:] {
		summary := r.Run(soon(t), []target.Target{targets[0], unreachable}, nil)
		if err := summary.Err(); err == nil || !strings.Contains(err.Error(), `context "down": cannot reach the cluster`) ||
			summary.Resources[0].Status != status.Current {
			t.Errorf("with %s: got %v, and %+v", unreachable.ID, err, summary.Resources)
		}
	}

	down.proxy.Restore()
	down.makeReady("web")
	must(t, r.Run(soon(t), targets[:2], nil).Err())
	down.setAvailable(0, "web")
	down.makeFail("web")
	if summary := r.Run(soon(t), targets[:2], nil); summary.Outcome != resolver.OutcomeFailed {
		t.Errorf("with a failure in one: got %v", summary.Err())
	}
	if requests := unused.proxy.Requests(proxy.Any); len(requests) > 0 {
		t.Errorf("a cluster with no target was asked: %v", requests)
	}
}
