// Package rules holds the CEL rules that judge custom resources: a built-in
// catalogue, and a user's own ahead of it. The format is that of Flux's
// healthCheckExprs with a few more keys, and is described in docs/rules.md.
package rules

import (
	"embed"
	"io"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/rulebook"
)

//go:embed catalogue/*.yaml
var catalogue embed.FS

// Set is a collection of rules, safe for concurrent use. The zero Set is empty:
// load files into it to use them without the catalogue.
type Set rulebook.Book

// Catalogue gives a new Set that holds the built-in rules. They are parsed when
// the Set first meets a custom kind, and each is compiled when its kind is met.
func Catalogue() *Set {
	return (*Set)(rulebook.New(catalogue, "catalogue"))
}

// Load adds the rules of one file, ahead of the built-in ones and in place of
// those loaded earlier for the same kinds. The file holds a list of rules, or
// Flux Kustomizations and HelmReleases, in at most 1 MiB. An error starts with
// name and, where it has a place, ":line:column"; the Set is then unchanged.
func (s *Set) Load(name string, r io.Reader) error {
	return (*rulebook.Book)(s).Load(name, r)
}

// HasUserRule tells whether a loaded file has a rule for the kind. A nil Set has none.
func (s *Set) HasUserRule(kind schema.GroupKind) bool {
	return (*rulebook.Book)(s).UserRule(kind) != nil
}
