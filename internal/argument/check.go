package argument

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// CheckKinds refuses a manifest whose kind or namespace can never exist: a wait for the object could never pass, and a
// wait for its deletion would pass at once. If a kind has moved to another API group, it updates the targets in place.
func CheckKinds(catalog Catalog, targets []target.Target) (notices []string, err error) {
	checked := map[schema.GroupKind]kube.Kind{}
	for i := range targets {
		next := &targets[i]
		if next.Skip != "" {
			continue
		}
		moved, seen := checked[next.ID.GroupKind]
		if !seen {
			var notice string
			if moved, notice, err = checkKind(catalog, *next); err != nil {
				return nil, fmt.Errorf("%s: %w", next.Source, err)
			}
			if notice != "" {
				notices = append(notices, next.Source.String()+": "+notice)
			}
			checked[next.ID.GroupKind] = moved
		}
		if !moved.GVK.Empty() {
			next.ID.GroupKind, next.Version = moved.GVK.GroupKind(), moved.GVK.Version
		}
		if err := checkNamespace(catalog, *next); err != nil {
			return nil, fmt.Errorf("%s: %w", next.Source, err)
		}
	}
	return notices, nil
}

// checkNamespace accepts any namespace on a cluster-scoped object, since the wait ignores it there.
func checkNamespace(catalog Catalog, wanted target.Target) error {
	namespace := wanted.ID.Namespace
	if namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0 {
		return nil
	}
	if kind, err := catalog.Lookup(wanted.ID.GroupKind, wanted.Version); err == nil && kind.Namespaced {
		return fmt.Errorf("%+q is not the name of a namespace, which has lower-case letters, digits and dashes",
			namespace)
	}
	return nil
}

func checkKind(catalog Catalog, wanted target.Target) (moved kube.Kind, notice string, err error) {
	kind := wanted.ID.GroupKind
	if _, err := catalog.Lookup(kind, wanted.Version); !meta.IsNoMatchError(err) {
		return kube.Kind{}, "", nil
	}
	apiVersion := schema.GroupVersion{Group: kind.Group, Version: wanted.Version}
	if successor := kinds.Successor(kind); successor != kind {
		if moved, err := catalog.Lookup(successor, ""); err == nil {
			notice = fmt.Sprintf("the cluster no longer serves %s %s; reading %s instead",
				apiVersion, kind.Kind, moved.GVK.GroupVersion())
			return moved, notice, nil
		}
	}

	suggestion := suggestKind(catalog.Kinds(), kind)
	switch {
	case !mayBeCustom(kind.Group) && suggestion != "":
		err = fmt.Errorf("%s has no kind %s; did you mean %s?", apiVersion, kind.Kind, suggestion)
	case !mayBeCustom(kind.Group):
		err = fmt.Errorf("%s has no kind %s on this cluster; correct the manifest, or leave it out with --skip %s",
			apiVersion, kind.Kind, strings.ToLower(kind.Kind))
	case suggestion != "":
		notice = fmt.Sprintf("%s has no kind %s yet; did you mean %s?", apiVersion, kind.Kind, suggestion)
	}
	return kube.Kind{}, notice, err
}

func suggestKind(all []kube.Kind, wanted schema.GroupKind) string {
	var inGroup []string
	for _, kind := range all {
		if kind.GVK.Group == wanted.Group {
			inGroup = append(inGroup, kind.GVK.Kind)
			continue
		}
		if kind.GVK.Kind != wanted.Kind {
			continue
		}
		// Unrelated CRDs share kinds, so a custom group must be nearly the same.
		if !mayBeCustom(wanted.Group) || text.Closest([]string{kind.GVK.Group}, wanted.Group) != "" {
			return "apiVersion: " + kind.GVK.GroupVersion().String()
		}
	}
	if closest := text.Closest(inGroup, wanted.Kind); closest != "" {
		return "kind: " + closest
	}
	return ""
}
