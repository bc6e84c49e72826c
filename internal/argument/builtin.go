package argument

import (
	_ "embed"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kube"
)

//go:embed builtin.txt
var builtInTable string

// Static is a Catalog for when there is no cluster to ask.
type Static []kube.Kind

// BuiltIn returns the kinds that Kubernetes itself serves and that can be read.
func BuiltIn() Static {
	var all Static
	for line := range strings.Lines(builtInTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Fields(line)
		kind := kube.Kind{
			GVK:    schema.FromAPIVersionAndKind(columns[0], columns[1]),
			Plural: columns[2], Singular: strings.ToLower(columns[1]), Namespaced: columns[3] == "namespaced",
		}
		for _, alias := range columns[4:] {
			if category, isCategory := strings.CutPrefix(alias, "+"); isCategory {
				kind.Categories = append(kind.Categories, category)
			} else {
				kind.ShortNames = append(kind.ShortNames, alias)
			}
		}
		all = append(all, kind)
	}
	return all
}

func (s Static) index(kind schema.GroupKind) int {
	return slices.IndexFunc(s, func(next kube.Kind) bool { return next.GVK.GroupKind() == kind })
}

// Kinds implements Catalog.
func (s Static) Kinds() []kube.Kind { return s }

// Lookup implements Catalog.
func (s Static) Lookup(kind schema.GroupKind, _ string) (kube.Kind, error) {
	if at := s.index(kind); at >= 0 {
		return s[at], nil
	}
	return kube.Kind{}, &meta.NoKindMatchError{GroupKind: kind}
}

// With returns a copy of the catalog with the kinds that it lacked. A kind has /scale if any of its versions does.
func (s Static) With(more []kube.Kind) Static {
	s = slices.Clone(s)
	for _, kind := range more {
		if at := s.index(kind.GVK.GroupKind()); at < 0 {
			s = append(s, kind)
		} else if kind.HasScale {
			s[at].HasScale = true
		}
	}
	return s
}
