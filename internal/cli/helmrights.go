package cli

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	reading "github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/target"
)

// releaseRights gives what a wait on a Helm release reads: its records, and the kinds of its objects. Those have no
// names, which the next revision may change. The reader is nil if there is no cluster.
func (p *plan) releaseRights(
	ctx context.Context, reader client.Reader, known argument.Catalog, release target.Target,
) (found []rbac.Target, notices []string) {
	driver, objects := helm.Drivers()[0], []target.Target(nil)
	usual := []schema.GroupKind{{Group: "batch", Kind: "Job"}} // A hook that has yet to run.
	if inUse, revision := reading.NewestRevision(ctx, reader, release); revision != nil {
		driver, objects = inUse, revision.Objects
	} else if p.children {
		notices = append(notices, fmt.Sprintf("%s was not found, so the role covers only the usual workloads; "+
			"for the rest, add the output of helm template with -f", release.ID))
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
			usual = append(usual, schema.GroupKind{Group: "apps", Kind: kind})
		}
	}
	found = []rbac.Target{{Target: release, Kind: kube.Kind{GVK: driver.Kind, Plural: driver.Resource}}}
	if !p.children {
		return found, notices
	}

	for _, kind := range usual {
		objects = append(objects, target.Target{
			ID: target.ID{GroupKind: kind, Namespace: release.ID.Namespace}, Goal: release.Goal,
		})
	}
	isSkipped := p.skips.ForChildren(known)
	for _, object := range objects {
		if isSkipped(object.ID) {
			continue
		}
		kind, err := known.Lookup(object.ID.GroupKind, "")
		if err != nil {
			kind = argument.Guess(object.ID.GroupKind)
		}
		object.ID.Name = ""
		found = append(found, rbac.Target{Target: object, Kind: kind})
	}
	return found, notices
}
