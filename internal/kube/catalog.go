package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/restmapper"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// A server that refuses is asked again for retryFor, which covers a restart's
	// moment of 403. One that says nothing is given up after answerWithin.
	retryFor     = 5 * time.Second
	retryEvery   = 500 * time.Millisecond
	answerWithin = 9 * time.Second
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
	transport  *transport
	plugin     *clientcmdapi.ExecConfig
	current    atomic.Pointer[served]
}

// served is the answer to one discovery.
type served struct {
	kinds    []Kind
	versions map[schema.GroupKind][]Kind
	failed   map[schema.GroupVersion]error
	mapper   func() meta.RESTMapper
}

// Load runs discovery unless it has succeeded before. It returns on time even
// if a credential plugin, which no context can stop, does not.
func (c *Catalog) Load(ctx context.Context) error {
	if c.current.Load() != nil {
		return nil
	}
	if !mayPrompt(c.plugin) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerWithin)
		defer cancel()
	}
	var last error
	for start := time.Now(); ; {
		answer := make(chan error, 1)
		go func() { answer <- c.Refresh(ctx) }()
		select {
		case last = <-answer:
		case <-ctx.Done():
			return c.explain(ctx, last)
		}
		if last == nil {
			return nil
		}
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](last); untrusted || time.Since(start) > retryFor {
			return c.explain(ctx, last)
		}
		select {
		case <-time.After(RetryDelay(last, retryEvery)):
		case <-ctx.Done():
			return c.explain(ctx, last)
		}
	}
}

// RetryDelay is how long to wait after an error: as long as a busy server asks, within reason.
func RetryDelay(err error, usual time.Duration) time.Duration {
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok && apierrors.IsTooManyRequests(err) {
		return max(usual, time.Duration(min(seconds, 30))*time.Second)
	}
	return usual
}

func (c *Catalog) explain(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s did not accept the credentials; log in again or check the kubeconfig: %w", c.host, err)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("the cluster at %s refused discovery (get /api and /apis); check the user: %w", c.host, err)
	case c.plugin != nil && !c.transport.asked.Load():
		if err == nil {
			err = errors.New("it did not return in time")
		}
		return fmt.Errorf("the credential plugin %q gave no credentials for %s; run it by hand to see why: %w", c.plugin.Command, c.host, err)
	case err == nil:
		err = errors.New("no answer")
	}
	return fmt.Errorf("cannot reach the cluster at %s; check the context and the network: %w", c.host, err)
}

// Refresh runs discovery once. A group that does not answer is no error here, only in Lookup.
func (c *Catalog) Refresh(ctx context.Context) error {
	groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, c.discoverer)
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
			return Kind{}, fmt.Errorf("the API %s is not answering; check its APIService: %w", failed, err)
		}
	}
	return Kind{}, &meta.NoKindMatchError{GroupKind: kind}
}
