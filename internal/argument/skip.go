package argument

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/target"
)

// Skips holds the values of --skip.
type Skips []reference

// ParseSkips takes values of the form TYPE or TYPE/NAME.
func ParseSkips(values []string) (Skips, error) {
	var skips Skips
	for _, value := range values {
		word, name, named := strings.Cut(value, "/")
		if word == "" || named && (name == "" || strings.Contains(name, "/")) {
			return nil, fmt.Errorf("--skip %q is not of the form TYPE or TYPE/NAME; write it like service/web", value)
		}
		skips = append(skips, reference{word: word, name: name})
	}
	return skips, nil
}

func (r reference) reason() string {
	return strings.TrimSuffix("--skip "+r.word+"/"+r.name, "/")
}

// Reason gives the flag that skips an object, or "". It needs no cluster, and
// so does not know the short names of custom kinds.
func (s Skips) Reason(id target.ID) string {
	for _, skip := range s {
		if (skip.name == "" || skip.name == id.Name) && fits(parseSpelling(skip.word), BuiltIn(), id.GroupKind) {
			return skip.reason()
		}
	}
	return ""
}

// Apply marks the targets that are skipped. A value that skips nothing gets a notice.
func (s Skips) Apply(catalog Catalog, targets []target.Target) (notices []string, err error) {
	for _, skip := range s {
		typed, used := parseSpelling(skip.word), false
		fitting := map[schema.GroupKind]bool{}
		known := len(typed.matches(catalog.Kinds())) > 0 || mayBeCustom(typed.group)
		for i := range targets {
			next := &targets[i]
			isType, seen := fitting[next.ID.GroupKind]
			if !seen {
				isType = fits(typed, catalog, next.ID.GroupKind)
				fitting[next.ID.GroupKind], known = isType, known || isType
			}
			switch {
			case !isType:
			case skip.name == "" || skip.name == next.ID.Name:
				next.Skip, used = skip.reason(), true
			case next.Selector != nil:
				return nil, fmt.Errorf("%s cannot take a member out of a selector; write --field-selector metadata.name!=%s", skip.reason(), skip.name)
			}
		}
		if !known {
			return nil, fmt.Errorf("--skip: %w", unknownType(skip.word, suggestType(catalog.Kinds(), typed)))
		}
		if !used {
			notices = append(notices, skip.reason()+" matches no target")
		}
	}
	return notices, nil
}

// fits takes a word for the one kind that it means as an argument, so that
// --skip service leaves a Knative Service alone. A kind that the catalog lacks
// answers to the names that its CRD is likely to have.
func fits(typed spelling, catalog Catalog, kind schema.GroupKind) bool {
	all := catalog.Kinds()
	if _, err := catalog.Lookup(kind, ""); err != nil {
		if successor := kinds.Successor(kind); successor != kind && !typed.qualified {
			kind = successor
		} else {
			all = append(slices.Clip(all), Guess(kind))
		}
	}
	found := typed.matches(all)
	if len(found) > 0 && !mayBeCustom(found[0].GVK.Group) {
		found = found[:1]
	}
	return slices.ContainsFunc(found, func(next kube.Kind) bool { return next.GVK.GroupKind() == kind })
}

// Guess describes a kind that no catalog has, as most CRDs would.
func Guess(kind schema.GroupKind) kube.Kind {
	singular := strings.ToLower(kind.Kind)
	resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	plural := resource.Resource
	// The library would write "gatewaies" and "sandboxs".
	for ending, suffix := range map[string]string{"ay": "s", "ey": "s", "oy": "s", "x": "es", "ch": "es", "sh": "es"} {
		if strings.HasSuffix(singular, ending) {
			plural = singular + suffix
		}
	}
	return kube.Kind{GVK: kind.WithVersion(""), Singular: singular, Plural: plural, Namespaced: true}
}
