package kube

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/restmapper"
)

// Kind is a kind as one API version serves it.
type Kind struct {
	GVK                             schema.GroupVersionKind
	Plural, Singular                string
	ShortNames, Categories          []string
	Namespaced, HasStatus, HasScale bool
}

// Catalog holds the kinds that a cluster serves. Only Load and Refresh make requests.
type Catalog struct {
	discoverer *discovery.DiscoveryClient
	host       string
	mayPrompt  bool
	current    atomic.Pointer[served]
}

// served is the answer to one discovery.
type served struct {
	kinds    []Kind
	versions map[schema.GroupKind][]Kind
	failed   map[schema.GroupVersion]error
	mapper   func() meta.RESTMapper
}

// Refresh runs discovery once. A group that does not answer is no error here, only in Lookup.
func (c *Catalog) Refresh(ctx context.Context) error {
	groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(Quietly(ctx), c.discoverer)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return err
	}
	c.current.Store(newServed(groups, lists, failed))
	return nil
}

func newServed(groups []*metav1.APIGroup, lists []*metav1.APIResourceList, failed map[schema.GroupVersion]error) *served {
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	s := &served{versions: map[schema.GroupKind][]Kind{}, failed: failed}
	var forMapper []*restmapper.APIGroupResources
	for _, group := range groups {
		byVersion := map[string][]metav1.APIResource{}
		for _, version := range group.Versions { // The server lists the preferred one first.
			byVersion[version.Version] = resources[version.GroupVersion]
			s.add(schema.GroupVersion{Group: group.Name, Version: version.Version}, resources[version.GroupVersion])
		}
		forMapper = append(forMapper, &restmapper.APIGroupResources{Group: *group, VersionedResources: byVersion})
	}
	s.mapper = sync.OnceValue(func() meta.RESTMapper { return restmapper.NewDiscoveryRESTMapper(forMapper) })
	return s
}

func (s *served) add(version schema.GroupVersion, resources []metav1.APIResource) {
	names := map[string]bool{}
	for _, resource := range resources {
		names[resource.Name] = true
	}
	for _, resource := range resources {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		kind := Kind{
			GVK: version.WithKind(resource.Kind), Plural: resource.Name, Singular: resource.SingularName,
			ShortNames: resource.ShortNames, Categories: resource.Categories, Namespaced: resource.Namespaced,
			HasStatus: names[resource.Name+"/status"], HasScale: names[resource.Name+"/scale"],
		}
		if kind.Singular == "" {
			kind.Singular = strings.ToLower(resource.Kind)
		}
		key := kind.GVK.GroupKind()
		if len(s.versions[key]) == 0 {
			s.kinds = append(s.kinds, kind)
		}
		s.versions[key] = append(s.versions[key], kind)
	}
}

func (c *Catalog) served() *served {
	if s := c.current.Load(); s != nil {
		return s
	}
	return newServed(nil, nil, nil)
}

// Kinds gives each kind once, in its preferred version, with groups in the server's order of priority.
func (c *Catalog) Kinds() []Kind { return c.served().kinds }

// Lookup finds a kind in that version, or else in its preferred one. Only an
// error for which meta.IsNoMatchError holds means that the kind does not exist.
func (c *Catalog) Lookup(kind schema.GroupKind, version string) (Kind, error) {
	s := c.served()
	versions := s.versions[kind]
	for _, candidate := range versions {
		if candidate.GVK.Version == version {
			return candidate, nil
		}
	}
	if len(versions) > 0 {
		return versions[0], nil
	}
	for failed, err := range s.failed {
		if failed.Group == kind.Group {
			return Kind{}, fmt.Errorf("the API %s is not answering: %w; check its APIService", failed, err)
		}
	}
	return Kind{}, &meta.NoKindMatchError{GroupKind: kind}
}
