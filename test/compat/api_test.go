// Package compat holds the exported Go API to that of each release.
//
// testdata has a folder for each release, with its declarations as Go source. Unlike a git tag it is there in a shallow
// clone or an archive, and unlike apidiff's own export files it can be read in a review.
package compat

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

var record = flag.String("record", "", "record this checkout's API as that of the release with this name")

const (
	module = "github.com/kwait/kwait"
	suffix = ".go.txt"
)

func TestTheReleasedAPIStillHolds(t *testing.T) {
	current := loadCheckout(t)
	if *record != "" {
		for _, pkg := range current.Packages {
			file := filepath.Join("testdata", *record, strings.TrimPrefix(pkg.Path(), module)+suffix)
			must(t, os.MkdirAll(filepath.Dir(file), 0o750))
			must(t, os.WriteFile(file, declarations(t, pkg), 0o600))
		}
	}
	releases, err := os.ReadDir("testdata")
	must(t, err)
	for _, release := range releases {
		for _, change := range incompatibleChanges(t, readRelease(t, release.Name()), current) {
			t.Errorf("since %s: %s", release.Name(), change)
		}
	}
}

// Each case pretends that the release had something that this checkout lacks.
func TestAnIncompatibleChangeIsFound(t *testing.T) {
	const status = module + "/pkg/status"
	current := loadCheckout(t)
	for _, c := range []struct{ path, old, new, want string }{
		{status, "\ntype Verdict struct {", "\nfunc Gone()\ntype Verdict struct {", "Gone: removed"},
		{status, "\ntype Verdict struct {", "\ntype Verdict struct {\nGone int", "Verdict.Gone: removed"},
		{status, `"InProgress"`, `"Pending"`, "value changed"},
		{module + "/pkg/printer", "func NewJSON(", "func NewJSON(extra int, ", "NewJSON: changed"},
		{module + "/pkg/gone", "", "package gone", "pkg/gone: removed"},
	} {
		release := readRelease(t, "93c2717")
		release[c.path] = strings.Replace(release[c.path], c.old, c.new, 1)
		changes := incompatibleChanges(t, release, current)
		if !slices.ContainsFunc(changes, func(change string) bool { return strings.Contains(change, c.want) }) {
			t.Errorf("got %q, want a change with %q", changes, c.want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadCheckout(t *testing.T) *apidiff.Module {
	loaded, err := packages.Load(&packages.Config{Dir: "../..", Mode: packages.NeedName | packages.NeedTypes}, "./pkg/...")
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	checkout := &apidiff.Module{Path: module}
	for _, pkg := range loaded {
		checkout.Packages = append(checkout.Packages, pkg.Types)
	}
	return checkout
}

// readRelease returns the source of each released package, by its import path.
func readRelease(t *testing.T, name string) map[string]string {
	sources, testdata := map[string]string{}, os.DirFS(filepath.Join("testdata", name))
	must(t, fs.WalkDir(testdata, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(testdata, path)
		sources[module+"/"+strings.TrimSuffix(path, suffix)] = string(source)
		return err
	}))
	return sources
}

func incompatibleChanges(t *testing.T, sources map[string]string, current *apidiff.Module) (changes []string) {
	importer := &releaseImporter{sources: sources, checked: map[string]*types.Package{}, current: current}
	release := &apidiff.Module{Path: module}
	for path := range sources {
		pkg, err := importer.Import(path)
		if err != nil {
			t.Fatalf("the released %s no longer compiles: %v", path, err)
		}
		release.Packages = append(release.Packages, pkg)
	}
	for _, change := range apidiff.ModuleChanges(release, current).Changes {
		if !change.Compatible {
			changes = append(changes, change.Message)
		}
	}
	slices.Sort(changes)
	return changes
}

// A releaseImporter compiles the released packages, against the dependencies that the checkout has today.
type releaseImporter struct {
	sources map[string]string
	checked map[string]*types.Package
	current *apidiff.Module
}

func (r *releaseImporter) Import(path string) (*types.Package, error) {
	if pkg := r.checked[path]; pkg != nil {
		return pkg, nil
	}
	source, released := r.sources[path]
	if !released {
		return r.dependency(path)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: r, IgnoreFuncBodies: true}
	r.checked[path], err = config.Check(path, files, []*ast.File{file}, nil)
	return r.checked[path], err
}

func (r *releaseImporter) dependency(path string) (*types.Package, error) {
	for _, pkg := range r.current.Packages {
		for _, imported := range pkg.Imports() {
			if imported.Path() == path {
				// Export data holds only the part of a dependency that the API uses, and go/types refuses such a package.
				imported.MarkComplete()
				return imported, nil
			}
		}
	}
	return nil, fmt.Errorf("the API no longer uses %s", path)
}
