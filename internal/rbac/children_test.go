package rbac

import (
	"context"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// objectsByName is a cluster that has these manifests.
type objectsByName struct {
	client.Reader
	manifests map[string]string
}

func (o objectsByName) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return yaml.Unmarshal([]byte(o.manifests[key.Name]), into)
}

func TestAHelmReleasesValuesAreCoveredWhenItIsBothATargetAndAChild(t *testing.T) {
	cluster := Cluster{
		Kinds:     argument.Static{argument.Guess(parent.Kustomization), argument.Guess(parent.HelmRelease)},
		IsSkipped: func(target.ID) bool { return false },
		Reader: objectsByName{manifests: map[string]string{
			"apps": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: shop},
			  status: {inventory: {entries: [{id: shop_web_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}}}`,
			"web": `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop},
			  spec: {valuesFrom: [{kind: ConfigMap, name: values}]}}`,
		}},
	}
	release := target.Target{ID: target.ID{GroupKind: parent.HelmRelease, Namespace: "shop", Name: "web"}}
	apps := target.Target{
		ID: target.ID{GroupKind: parent.Kustomization, Namespace: "shop", Name: "apps"}, Revisions: []string{"abcdef0"},
	}
	for _, targets := range [][]target.Target{{apps, release}, {release, apps}} {
		finder := Finder{Children: true, Open: func(string) Cluster { return cluster }}
		for _, next := range targets {
			finder.Add(t.Context(), next)
		}
		if !slices.ContainsFunc(finder.Found, func(found Target) bool { return found.ID.GroupKind.Kind == "ConfigMap" }) {
			t.Errorf("with %s first, the ConfigMap of values is not covered", targets[0].ID)
		}
	}
}
