package kube

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resolution is how the cluster serves one kind. If meta.IsNoMatchError(Err), it does not serve it.
type Resolution struct {
	Kind Kind
	Err  error
}

// Resolve gives a Resolution for each kind, which may also be spelt as a plural or a short name. It may use an earlier
// discovery unless refresh is set, but it runs a new one before it reports a kind as missing. Its error means that the
// cluster was never reached. It is safe for concurrent use.
func Resolve(
	ctx context.Context, mapper meta.RESTMapper, kinds []schema.GroupVersionKind, refresh bool,
) ([]Resolution, error) {
	if catalog, ok := mapper.(*Catalog); ok {
		return catalog.resolve(ctx, kinds, refresh)
	}
	find := func(kind schema.GroupVersionKind) (Kind, error) { return findInMapper(mapper, kind) }
	if !refresh {
		if resolutions := resolveEach(kinds, find); allFound(resolutions) {
			return resolutions, nil
		}
	}
	meta.MaybeResetRESTMapper(mapper)
	return resolveEach(kinds, find), nil
}

// ResolveMore looks up a kind that a wait comes to need after its call of Resolve, and reuses that call's discovery.
func ResolveMore(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) Resolution {
	if catalog, ok := mapper.(*Catalog); ok {
		catalog.Discover(ctx, kind.Group)
		if found, err := catalog.served().find(kind); err == nil {
			return Resolution{Kind: found}
		}
	}
	resolutions, _ := Resolve(ctx, mapper, []schema.GroupVersionKind{kind}, false) // The error is in the resolution too.
	return resolutions[0]
}

func (c *Catalog) resolve(ctx context.Context, kinds []schema.GroupVersionKind, refresh bool) ([]Resolution, error) {
	if c.discoverer == nil {
		return resolveEach(kinds, c.served().find), nil
	}
	groups := make([]string, len(kinds))
	for i, kind := range kinds {
		groups[i] = kind.Group
	}
	// Only the first call may reuse a discovery, which the command made a moment ago. By the time of a later call, a CRD
	// may have changed its versions or its subresources.
	first := !c.resolved.Swap(true)
	if first && !refresh {
		c.Discover(ctx, groups...)
		if resolutions := resolveEach(kinds, c.served().find); allFound(resolutions) {
			return resolutions, nil
		}
	}
	if c.current.Load() == nil {
		if err := c.Load(ctx); err != nil {
			return failEach(kinds, err), err
		}
		c.Discover(ctx, groups...)
		return resolveEach(kinds, c.served().find), nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	if err := c.Refresh(ctx, groups...); err != nil {
		return failEach(kinds, withoutDeadline(err)), nil
	}
	return resolveEach(kinds, c.served().find), nil
}

func resolveEach(kinds []schema.GroupVersionKind, find func(schema.GroupVersionKind) (Kind, error)) []Resolution {
	resolutions := make([]Resolution, len(kinds))
	for i, kind := range kinds {
		resolutions[i].Kind, resolutions[i].Err = find(kind)
	}
	return resolutions
}

func failEach(kinds []schema.GroupVersionKind, err error) []Resolution {
	return slices.Repeat([]Resolution{{Err: err}}, len(kinds))
}

func allFound(resolutions []Resolution) bool {
	return !slices.ContainsFunc(resolutions, func(r Resolution) bool { return r.Err != nil })
}

// find is like lookup, but also takes a plural or a short name. The command cannot turn those into a kind while the
// kind's CRD is yet to be installed.
func (s *served) find(kind schema.GroupVersionKind) (Kind, error) {
	found, err := s.lookup(kind.GroupKind(), kind.Version)
	if !meta.IsNoMatchError(err) {
		return found, err
	}
	name := strings.ToLower(kind.Kind)
	for _, candidate := range s.preferred {
		if candidate.GVK.Group == kind.Group && candidate.isNamed(name) {
			return s.lookup(candidate.GVK.GroupKind(), kind.Version)
		}
	}
	return found, err
}

func (k Kind) isNamed(name string) bool {
	return slices.Contains([]string{k.Plural, k.Singular, strings.ToLower(k.GVK.Kind)}, name) ||
		slices.Contains(k.ShortNames, name)
}

func findInMapper(mapper meta.RESTMapper, kind schema.GroupVersionKind) (Kind, error) {
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		// This finds any version, also in a mapper that was told of no preferred one.
		var matches []schema.GroupVersionKind
		resource := schema.GroupVersionResource{Group: kind.Group, Resource: strings.ToLower(kind.Kind)}
		matches, err = mapper.KindsFor(resource)
		inGroup := func(match schema.GroupVersionKind) bool { return match.Group == kind.Group }
		if i := slices.IndexFunc(matches, inGroup); i >= 0 {
			mapping, err = mapper.RESTMapping(matches[i].GroupKind(), matches[i].Version)
		} else if err == nil {
			err = &meta.NoKindMatchError{GroupKind: kind.GroupKind()}
		}
	}
	if err != nil {
		return Kind{}, err
	}
	return Kind{
		GVK: mapping.GroupVersionKind, Plural: mapping.Resource.Resource,
		Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace,
		HasStatus:  true, // A mapper cannot tell, and to expect a status cannot cause a false pass.
	}, nil
}
