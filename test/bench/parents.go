package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/helm/helmtest"
)

//go:embed manifests/kustomization-crd.yaml
var kustomizationCRD string

var kustomization = kind{api: "/apis/kustomize.toolkit.fluxcd.io/v1", plural: "kustomizations", crd: kustomizationCRD}

// parents is what stands above a fleet, for the cases in which kwait is given only the parents.
type parents struct {
	// branches is how many Kustomizations the root lists. Each of those lists some more, which have one member each.
	branches int
	// inCycle gives each member a Kustomization, which lists all the others too.
	inCycle bool
	// inReleases makes a Helm release of each run of members that has one of every kind.
	inReleases bool
}

// A tree is the parents of a fleet, in the cluster.
type tree struct {
	fleet *fleet
	// args name them to kwait.
	args []string
	// kustomizations has each before those that it lists.
	kustomizations []treeNode
}

type treeNode struct {
	name      string
	inventory []string
}

func (p parents) create(ctx context.Context, f *fleet) (*tree, error) {
	t := &tree{fleet: f, args: []string{"-n", f.namespaces[0], "--timeout=1h"}}
	if p.inReleases {
		return t, t.createReleases(ctx)
	}
	t.kustomizations = p.layOut(f)
	t.args = append(t.args, "kustomization/"+t.kustomizations[0].name)
	if err := kustomization.define(ctx, f.cluster); err != nil {
		return nil, err
	}
	return t, t.forEach(ctx, func(ctx context.Context, node treeNode) error {
		manifest := fmt.Sprintf(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s},
 spec: {interval: 10m, path: %[1]s, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}`, node.name)
		if err := post(ctx, f.cluster, kustomization.path(f.namespaces[0]), manifest); err != nil {
			return err
		}
		return t.setReady(ctx, node, true)
	})
}

func (p parents) layOut(f *fleet) []treeNode {
	entry := func(name string) string {
		return f.namespaces[0] + "_" + name + "_kustomize.toolkit.fluxcd.io_Kustomization"
	}
	leaves := make([]treeNode, f.size)
	for i := range leaves {
		namespace, name := f.member(i)
		leaves[i] = treeNode{name, []string{namespace + "_" + name + "_apps_Deployment"}}
	}
	if p.inCycle {
		for i := range leaves {
			for _, other := range leaves {
				leaves[i].inventory = append(leaves[i].inventory, entry(other.name))
			}
		}
		return leaves
	}
	above := []treeNode{{name: "root"}}
	for i := range p.branches {
		branch := treeNode{name: fmt.Sprint("team-", i)}
		for _, leaf := range leaves[i*f.size/p.branches : (i+1)*f.size/p.branches] {
			branch.inventory = append(branch.inventory, entry(leaf.name))
		}
		above[0].inventory = append(above[0].inventory, entry(branch.name))
		above = append(above, branch)
	}
	return append(above, leaves...)
}

func (t *tree) forEach(ctx context.Context, write func(context.Context, treeNode) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, node := range t.kustomizations {
		group.Go(func() error { return write(ctx, node) })
	}
	return group.Wait()
}

// setReady writes the status of a Kustomization that has applied its commit, or that is about to.
func (t *tree) setReady(ctx context.Context, node treeNode, ready bool) error {
	const revision = "main@sha1:5d1c0b7a9e3f48d2a6b4c8e0f1a3b5c7d9e2f4a6"
	condition := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionTrue, Reason: "ReconciliationSucceeded", Message: "Applied revision: " + revision,
		ObservedGeneration: 1, LastTransitionTime: metav1.Now(),
	}
	if !ready {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionUnknown, "Progressing", "Reconciliation in progress"
	}
	var entries []map[string]string
	for _, id := range node.inventory {
		entries = append(entries, map[string]string{"id": id, "v": "v1"})
	}
	patch, err := json.Marshal(map[string]any{"status": map[string]any{
		"observedGeneration": 1, "lastAttemptedRevision": revision, "lastAppliedRevision": revision,
		"conditions": []metav1.Condition{condition}, "inventory": map[string]any{"entries": entries},
	}})
	if err != nil {
		return err
	}
	return t.fleet.cluster.Client.CoreV1().RESTClient().Patch(types.MergePatchType).
		AbsPath(kustomization.path(t.fleet.namespaces[0]), node.name, "status").Body(patch).Do(ctx).Error()
}

// measureOneByOne turns the Kustomizations ready during the run. The time counts from just before the last.
func (t *tree) measureOneByOne(ctx context.Context, run runFunc) (result sample, err error) {
	if err := t.forEach(ctx, func(ctx context.Context, node treeNode) error { return t.setReady(ctx, node, false) }); err != nil {
		return result, err
	}
	return runWhile(ctx, run, func(ctx context.Context) (readyAt time.Time, err error) {
		time.Sleep(time.Second)
		for _, node := range t.kustomizations {
			time.Sleep(25 * time.Millisecond)
			if readyAt, err = time.Now(), t.setReady(ctx, node, true); err != nil {
				break
			}
		}
		return readyAt, err
	})
}

func (t *tree) createReleases(ctx context.Context) error {
	f := t.fleet
	for first := 0; first < f.size; first += len(f.kinds) {
		var documents []string
		for i := first; i < first+len(f.kinds); i++ {
			documents = append(documents, f.manifest(i))
		}
		record, err := json.Marshal(map[string]any{
			"info": map[string]any{"status": "deployed", "last_deployed": time.Now()}, "manifest": strings.Join(documents, "---\n"),
		})
		if err != nil {
			return err
		}
		namespace, name := f.member(first)
		labels := map[string]string{"owner": "helm", "name": name, "status": "deployed", "version": "1"}
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: "sh.helm.release.v1." + name + ".v1", Labels: labels},
			Type:       "helm.sh/release.v1", Data: map[string][]byte{"release": helmtest.Pack(record)},
		}
		if _, err := f.cluster.Client.CoreV1().Secrets(namespace).Create(ctx, secret, metav1.CreateOptions{}); err != nil {
			return err
		}
		t.args = append(t.args, "--helm", name)
	}
	return nil
}
