// Package rulebook reads rule files and finds the rule for a kind. It implements rules.Set. Package status turns a rule
// into a verdict.
package rulebook

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
)

// Book holds a user's rules, which take precedence, and a catalogue. The zero value has neither. It is safe for
// concurrent use.
type Book struct {
	mutex     sync.RWMutex
	user      index
	loaded    []*Rule
	catalogue func() (catalogue, error)
}

type catalogue struct {
	rules []*Rule
	index index
}

// New gives a Book whose catalogue is the YAML files in a folder. They are
// read when a custom kind is first looked up.
func New(files fs.FS, folder string) *Book {
	return &Book{catalogue: sync.OnceValues(func() (catalogue, error) { return readCatalogue(files, folder) })}
}

func readCatalogue(files fs.FS, folder string) (catalogue, error) {
	names, err := fs.Glob(files, path.Join(folder, "*.yaml"))
	if err != nil {
		return catalogue{}, err
	}
	all := catalogue{index: index{}}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return catalogue{}, err
		}
		project := strings.TrimSuffix(path.Base(name), ".yaml")
		file := parser{name: name, text: string(text), project: project, index: all.index}
		if err := file.parse(); err != nil {
			return catalogue{}, err
		}
		all.rules = append(all.rules, file.rules...)
	}
	return all, nil
}

// Load adds the rules of a user's file, all or none. They replace those of
// earlier files for the same kinds.
func (b *Book) Load(name string, r io.Reader) error {
	text, err := readText(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	file := parser{name: name, text: text, index: index{}}
	if err := file.parse(); err != nil {
		return err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.user == nil {
		b.user = index{}
	}
	maps.Copy(b.user, file.index)
	b.loaded = append(b.loaded, file.rules...)
	return nil
}

// UserRules gives the loaded rules that still judge some kind, as written.
func (b *Book) UserRules() []*Rule {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return slices.DeleteFunc(slices.Clone(b.loaded), func(rule *Rule) bool {
		return !slices.ContainsFunc(rule.keys(), func(key schema.GroupKind) bool { return b.user[key] == rule })
	})
}

// UserRule gives the user's rule for a kind, or nil. The Book may be nil.
func (b *Book) UserRule(kind schema.GroupKind) *Rule {
	if b == nil {
		return nil
	}
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return b.user.find(kind)
}

// Find gives the rule that judges a kind, or nil. The Book may be nil.
func (b *Book) Find(kind schema.GroupKind) (*Rule, error) {
	if rule := b.UserRule(kind); rule != nil || b == nil || b.catalogue == nil || kinds.IsBuiltInGroup(kind.Group) {
		return rule, nil
	}
	all, err := b.catalogue()
	return all.index.find(kind), err
}

// Catalogue gives the built-in rules, by project and then as written.
func (b *Book) Catalogue() ([]*Rule, error) {
	if b.catalogue == nil {
		return nil, nil
	}
	all, err := b.catalogue()
	return all.rules, err
}

// index finds rules by kind. Its keys have the kind in lower case, or an empty kind for a whole group.
type index map[schema.GroupKind]*Rule

// find prefers a rule that names the kind, and then the closest group.
func (x index) find(kind schema.GroupKind) *Rule {
	if len(x) == 0 {
		return nil
	}
	for _, name := range []string{strings.ToLower(kind.Kind), ""} {
		if rule := x[schema.GroupKind{Group: kind.Group, Kind: name}]; rule != nil {
			return rule
		}
		if kinds.IsBuiltInGroup(kind.Group) {
			continue
		}
		for _, domain, ok := strings.Cut(kind.Group, "."); ok; _, domain, ok = strings.Cut(domain, ".") {
			if rule := x[schema.GroupKind{Group: "*." + domain, Kind: name}]; rule != nil {
				return rule
			}
		}
	}
	return nil
}
