package argument

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// OfHelm returns the revision that is for Helm releases, if there is one.
func (r Revisions) OfHelm() []string { return r.helm }

// suggestHelm returns the error for an unknown type that may mean a Helm release, or nil.
func (r reference) suggestHelm() error {
	if r.name == "" || !slices.Contains([]string{"release", "releases", "helm"}, strings.ToLower(r.typeName)) {
		return nil
	}
	return fmt.Errorf("unknown type %q; for a Helm release, write --helm %s", r.typeName, r.name)
}

// ForChildren returns a function that reports whether a parent's child is skipped. The function is not safe for
// concurrent use.
func (s Skips) ForChildren(catalog Catalog) func(target.ID) bool {
	byKind := map[schema.GroupKind]Skips{}
	return func(id target.ID) bool {
		ofKind, known := byKind[id.GroupKind]
		if !known {
			ofKind = slices.DeleteFunc(slices.Clone(s), func(skip reference) bool {
				return !meansKind(parseSpelling(skip.typeName), catalog, id.GroupKind)
			})
			byKind[id.GroupKind] = ofKind
		}
		return slices.ContainsFunc(ofKind, func(skip reference) bool { return skip.name == "" || skip.name == id.Name })
	}
}

// listsChildren reports whether the target is a Helm release or a deployer. Their objects are not known before the
// wait, so a --skip that matches no target may still match one of those.
func listsChildren(t target.Target) bool {
	return t.ID.IsHelmRelease() || parent.TakesCommit(t.ID.GroupKind)
}
