package cli

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	reading "github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/gitops"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/target"
)

// releaseRights gives what a wait on a Helm release reads: its records, and its objects. The reader is nil if there is
// no cluster.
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
	return append(found, p.childRights(known, objects)...), notices
}

// inventoryRights gives what a wait on a Flux object or an Application reads beneath it: what it has applied, and what
// the nested ones have. visited guards against cycles.
func (p *plan) inventoryRights(
	ctx context.Context, reader client.Reader, known argument.Catalog, parent target.ID, visited map[target.ID]bool,
) (found []rbac.Target, notices []string) {
	if !p.children || visited[parent] || !gitops.Deploys(parent.GroupKind) {
		return nil, nil
	}
	visited[parent] = true
	deploy := readDeploy(ctx, reader, known, parent)
	if deploy == nil {
		return nil, []string{fmt.Sprintf("%s could not be read, so the roles do not cover what it applies; "+
			"add its manifests with -f or -k", parent)}
	}
	if deploy.Remote {
		return nil, nil
	}
	isSkipped := p.skips.ForChildren(known)
	var objects []target.Target
	for _, object := range deploy.Objects {
		if !isSkipped(object.ID) {
			nested, doubts := p.inventoryRights(ctx, reader, known, object.ID, visited)
			found, notices = append(found, nested...), append(notices, doubts...)
			objects = append(objects, target.Target{ID: object.ID})
		}
	}
	return append(found, p.childRights(known, objects)...), notices
}

// readDeploy gives nil if the object cannot be read, for whatever reason.
func readDeploy(ctx context.Context, reader client.Reader, known argument.Catalog, id target.ID) *gitops.Deploy {
	kind, err := known.Lookup(id.GroupKind, "")
	if err != nil || reader == nil {
		return nil
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind.GVK)
	if reader.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, object) != nil {
		return nil
	}
	return gitops.Read(object)
}

// childRights leaves out the names, which the next revision may change. A Secret keeps its own, or all would be open.
func (p *plan) childRights(known argument.Catalog, children []target.Target) []rbac.Target {
	isSkipped := p.skips.ForChildren(known)
	var found []rbac.Target
	for _, child := range children {
		if isSkipped(child.ID) {
			continue
		}
		kind, err := known.Lookup(child.ID.GroupKind, "")
		if err != nil {
			kind = argument.Guess(child.ID.GroupKind)
		}
		if child.ID.GroupKind != (schema.GroupKind{Kind: "Secret"}) {
			child.ID.Name = ""
		}
		found = append(found, rbac.Target{Target: child, Kind: kind})
	}
	return found
}
