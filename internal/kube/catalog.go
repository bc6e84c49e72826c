package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Kind is a kind as one API version serves it.
type Kind struct {
	GVK                             schema.GroupVersionKind
	Plural, Singular                string
	ShortNames, Categories          []string
	Namespaced, HasStatus, HasScale bool
}

// Catalog holds the kinds that a cluster serves. It is safe for concurrent use.
//
// A server with aggregated discovery lists all kinds in its index. Any other lists only its API groups there, and
// each group takes requests of its own, so the Catalog reads only those that it is asked for.
type Catalog struct {
	// This empty mapper supplies the methods of meta.RESTMapper that no wait calls.
	meta.MultiRESTMapper

	// discoverer is nil for a Catalog of saved objects.
	discoverer *discovery.DiscoveryClient
	host       string
	mayPrompt  bool
	login      loginFunc

	// current is nil until discovery has succeeded. Until then assumed stands in, if it is set.
	current, assumed atomic.Pointer[served]
	// updating is held while the next value of current is made from the last.
	updating sync.Mutex
	// loading is a lock that a context can stop waiting for. It is held while the first discovery is being tried.
	loading chan struct{}

	// dialed is closed, by setDialed, once the first request has got a connection or has failed to get one.
	dialed    <-chan struct{}
	setDialed func()
	// failedBefore tells that a read of the index has failed, and resolved that Resolve has used the Catalog.
	failedBefore, resolved atomic.Bool
}

// Refresh reads the index again, and the kinds of these groups. A group that does not answer is no error here,
// only in Lookup.
func (c *Catalog) Refresh(ctx context.Context, groups ...string) error {
	next, err := c.readIndex(ctx)
	if err != nil {
		c.failedBefore.Store(true)
		return err
	}
	next.merge(c.readVersions(ctx, next.unread(groups)))

	c.updating.Lock()
	defer c.updating.Unlock()
	if last := c.current.Load(); last != nil {
		// Another wait may be reading kinds of other groups.
		for _, version := range next.versions {
			_, read := next.kinds[version]
			if kinds, known := last.kinds[version]; known && !read && next.failed[version] == nil {
				next.kinds[version] = kinds
			}
		}
	}
	c.current.Store(newServed(next))
	return nil
}

// Discover reads the kinds of those groups that have not been read yet. Before Load it does nothing.
func (c *Catalog) Discover(ctx context.Context, groups ...string) {
	unread := c.served().unread(groups)
	if len(unread) == 0 {
		return
	}
	read := c.readVersions(ctx, unread)

	c.updating.Lock()
	defer c.updating.Unlock()
	last := c.served()
	next := apis{versions: last.versions, kinds: maps.Clone(last.kinds), failed: maps.Clone(last.failed)}
	next.merge(read)
	c.current.Store(newServed(next))
}

// Assume takes these kinds to be served until the Load that is under way has ended, so that they can be read without
// waiting for it. It returns once there is a connection for those reads to share. It reports false, and assumes
// nothing, if discovery has already answered or failed. Nothing that is read may be relied on until Confirms is true.
func (c *Catalog) Assume(ctx context.Context, kinds []Kind) bool {
	select {
	case <-c.dialed:
	case <-ctx.Done():
		return false
	}
	if c.current.Load() != nil || c.failedBefore.Load() {
		return false
	}
	c.assumed.Store(servedOf(kinds))
	return true
}

// Confirms tells whether discovery met no trouble, and found a kind as it was assumed.
func (c *Catalog) Confirms(kind schema.GroupKind, version string) bool {
	current, assumed := c.current.Load(), c.assumed.Load()
	if current == nil || assumed == nil || c.failedBefore.Load() {
		return false
	}
	found, err := current.lookup(kind, version)
	expected, _ := assumed.lookup(kind, version)
	return err == nil && found.GVK == expected.GVK
}

func (c *Catalog) served() *served {
	if current := c.current.Load(); current != nil {
		return current
	}
	if assumed := c.assumed.Load(); assumed != nil {
		return assumed
	}
	return servedOf(nil)
}

// Groups gives the API groups that the cluster serves, read or not.
func (c *Catalog) Groups() []string {
	var groups []string
	for _, version := range c.served().versions {
		groups = append(groups, version.Group)
	}
	return slices.Compact(groups)
}

// Kinds gives each kind that has been read once, in its preferred version, with groups in the server's order of
// priority.
func (c *Catalog) Kinds() []Kind { return c.served().preferred }

// Lookup finds a kind in that version, or else in its preferred one. Only an error for which meta.IsNoMatchError
// holds means that the kind does not exist.
func (c *Catalog) Lookup(kind schema.GroupKind, version string) (Kind, error) {
	return c.served().lookup(kind, version)
}

// served is what is known of the cluster's APIs at one time. It never changes.
type served struct {
	apis
	preferred []Kind
	byKind    map[schema.GroupKind][]Kind
}

func newServed(known apis) *served {
	s := &served{apis: known, byKind: map[schema.GroupKind][]Kind{}}
	for _, version := range s.versions {
		for _, kind := range s.kinds[version] {
			key := kind.GVK.GroupKind()
			if len(s.byKind[key]) == 0 {
				s.preferred = append(s.preferred, kind)
			}
			s.byKind[key] = append(s.byKind[key], kind)
		}
	}
	return s
}

// servedOf takes the first version of a group for its preferred one.
func servedOf(kinds []Kind) *served {
	known := newAPIs()
	for _, kind := range kinds {
		version := kind.GVK.GroupVersion()
		if known.kinds[version] == nil {
			known.versions = append(known.versions, version)
		}
		known.kinds[version] = append(known.kinds[version], kind)
	}
	return newServed(known)
}

func (s *served) lookup(kind schema.GroupKind, version string) (Kind, error) {
	versions := s.byKind[kind]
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
	if unread := s.unread([]string{kind.Group}); len(unread) > 0 {
		return Kind{}, fmt.Errorf("the kinds of the API %s have not been read", unread[0])
	}
	return Kind{}, &meta.NoKindMatchError{GroupKind: kind}
}
