package kube

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var _ meta.RESTMapper = (*Catalog)(nil)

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

// RESTMapping implements meta.RESTMapper.
func (c *Catalog) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	return c.served().mapper().RESTMapping(kind, versions...)
}

// RESTMappings implements meta.RESTMapper.
func (c *Catalog) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	return c.served().mapper().RESTMappings(kind, versions...)
}

// ResourceSingularizer implements meta.RESTMapper.
func (c *Catalog) ResourceSingularizer(resource string) (string, error) {
	return c.served().mapper().ResourceSingularizer(resource)
}
