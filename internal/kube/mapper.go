package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var _ meta.RESTMapper = (*Catalog)(nil)

func newMapper(known apis) meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(known.versions)
	for version, kinds := range known.kinds {
		for _, kind := range kinds {
			scope := meta.RESTScopeRoot
			if kind.Namespaced {
				scope = meta.RESTScopeNamespace
			}
			mapper.AddSpecific(kind.GVK, version.WithResource(kind.Plural), version.WithResource(kind.Singular), scope)
		}
	}
	return mapper
}

// KindFor implements meta.RESTMapper.
func (c *Catalog) KindFor(resource schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return c.served().mapper().KindFor(resource)
}

// KindsFor implements meta.RESTMapper.
func (c *Catalog) KindsFor(resource schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return c.served().mapper().KindsFor(resource)
}

// ResourceFor implements meta.RESTMapper.
func (c *Catalog) ResourceFor(input schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return c.served().mapper().ResourceFor(input)
}

// ResourcesFor implements meta.RESTMapper.
func (c *Catalog) ResourcesFor(input schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return c.served().mapper().ResourcesFor(input)
}

// RESTMapping implements meta.RESTMapper. It reads the kind's group if need be: a wait also reads kinds that it
// never resolves, such as its targets' pods.
func (c *Catalog) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	c.Discover(context.Background(), kind.Group)
	s := c.served()
	if _, err := s.lookup(kind, ""); err != nil {
		return nil, err
	}
	return s.mapper().RESTMapping(kind, versions...)
}

// RESTMappings implements meta.RESTMapper.
func (c *Catalog) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	return c.served().mapper().RESTMappings(kind, versions...)
}

// ResourceSingularizer implements meta.RESTMapper.
func (c *Catalog) ResourceSingularizer(resource string) (string, error) {
	return c.served().mapper().ResourceSingularizer(resource)
}
