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

// Resolve gives a Resolution for each kind. With refresh, it does not rely on an earlier discovery.
// Its error means that the cluster was never reached. It is safe for concurrent use.
func Resolve(ctx context.Context, mapper meta.RESTMapper, kinds []schema.GroupVersionKind, refresh bool) ([]Resolution, error) {
	resolutions := make([]Resolution, len(kinds))
	failAll := func(err error) []Resolution {
		for i := range resolutions {
			resolutions[i].Err = err
		}
		return resolutions
	}
	catalog, isCatalog := mapper.(*Catalog)
	if isCatalog {
		if err := catalog.Load(ctx); err != nil {
			return failAll(err), err
		}
	}
	if isCatalog && refresh {
		if err := catalog.Refresh(ctx); err != nil {
			return failAll(err), nil
		}
	} else if refresh {
		meta.MaybeResetRESTMapper(mapper)
	}
	for i, kind := range kinds {
		if isCatalog {
			resolutions[i].Kind, resolutions[i].Err = findInCatalog(catalog, kind)
		} else {
			resolutions[i].Kind, resolutions[i].Err = findInMapper(mapper, kind)
		}
		// A kind is not missing on the word of an old discovery.
		if resolutions[i].Err != nil && !refresh {
			return Resolve(ctx, mapper, kinds, true)
		}
	}
	return resolutions, nil
}

// findInCatalog also takes a plural or a short name: for a CRD yet to come, that is all there is.
func findInCatalog(catalog *Catalog, kind schema.GroupVersionKind) (Kind, error) {
	found, err := catalog.Lookup(kind.GroupKind(), kind.Version)
	if !meta.IsNoMatchError(err) {
		return found, err
	}
	word := strings.ToLower(kind.Kind)
	for _, served := range catalog.Kinds() {
		named := word == served.Plural || word == served.Singular || strings.EqualFold(word, served.GVK.Kind) || slices.Contains(served.ShortNames, word)
		if named && served.GVK.Group == kind.Group {
			return catalog.Lookup(served.GVK.GroupKind(), kind.Version)
		}
	}
	return found, err
}

func findInMapper(mapper meta.RESTMapper, kind schema.GroupVersionKind) (Kind, error) {
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		// This finds any version, also in a mapper that was told of no preferred one.
		var served []schema.GroupVersionKind
		served, err = mapper.KindsFor(schema.GroupVersionResource{Group: kind.Group, Resource: strings.ToLower(kind.Kind)})
		if i := slices.IndexFunc(served, func(k schema.GroupVersionKind) bool { return k.Group == kind.Group }); i >= 0 {
			mapping, err = mapper.RESTMapping(served[i].GroupKind(), served[i].Version)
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
		HasStatus:  true, // A mapper cannot tell, and this way is no false pass.
	}, nil
}
