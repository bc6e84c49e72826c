package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// RESTMapping is all that a client asks of a meta.RESTMapper. It reads the kind's group if need be: a wait also reads
// kinds that it never resolves, such as its targets' pods.
func (c *Catalog) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	c.Discover(context.Background(), kind.Group)
	version := append(versions, "")[0]
	found, err := c.Lookup(kind, version)
	if err != nil {
		return nil, err
	}
	if version != "" && version != found.GVK.Version {
		return nil, &meta.NoKindMatchError{GroupKind: kind, SearchedVersions: versions}
	}
	scope := meta.RESTScopeRoot
	if found.Namespaced {
		scope = meta.RESTScopeNamespace
	}
	resource := found.GVK.GroupVersion().WithResource(found.Plural)
	return &meta.RESTMapping{GroupVersionKind: found.GVK, Resource: resource, Scope: scope}, nil
}

// KindsFor gives the kind that a resource's plural stands for, in its preferred version.
func (c *Catalog) KindsFor(resource schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	found, err := c.served().find(resource.GroupVersion().WithKind(resource.Resource))
	if err != nil {
		return nil, err
	}
	return []schema.GroupVersionKind{found.GVK}, nil
}
