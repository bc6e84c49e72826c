package main

import (
	"context"
	_ "embed"

	"github.com/kwait/kwait/test/cluster"
)

var (
	//go:embed manifests/deployment.yaml
	deploymentManifest string
	//go:embed manifests/service.yaml
	serviceManifest string
	//go:embed manifests/configmap.yaml
	configMapManifest string
	//go:embed manifests/database.yaml
	databaseManifest string
	//go:embed manifests/database-status.yaml
	databaseStatus string
	//go:embed manifests/database-crd.yaml
	databaseCRD string
)

// A kind is what a fleet's members are made from.
type kind struct {
	api, plural, manifest string
	// crd and status are for a custom kind. It has no status subresource, so an object is created with its status.
	crd, status string
}

var (
	deployment = kind{api: "/apis/apps/v1", plural: "deployments", manifest: deploymentManifest}
	service    = kind{api: "/api/v1", plural: "services", manifest: serviceManifest}
	configMap  = kind{api: "/api/v1", plural: "configmaps", manifest: configMapManifest}
	database   = kind{
		api: "/apis/bench.example.com/v1", plural: "databases", manifest: databaseManifest,
		crd: databaseCRD, status: databaseStatus,
	}
)

func (k kind) path(namespace string) string {
	return k.api + "/namespaces/" + namespace + "/" + k.plural
}

// define returns once the server has the kind.
func (k kind) define(ctx context.Context, c *cluster.Cluster) error {
	served := func(ctx context.Context) error {
		return c.Client.CoreV1().RESTClient().Get().AbsPath(k.api).Do(ctx).Error()
	}
	if served(ctx) == nil {
		return nil
	}
	if err := post(ctx, c, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", k.crd); err != nil {
		return err
	}
	return c.Await(ctx, k.plural, served)
}

func post(ctx context.Context, c *cluster.Cluster, path, manifest string) error {
	return c.Client.CoreV1().RESTClient().Post().AbsPath(path).
		SetHeader("Content-Type", "application/yaml").SetHeader("Accept", "application/json").
		Body([]byte(manifest)).Do(ctx).Error()
}
