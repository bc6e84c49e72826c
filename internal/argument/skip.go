package argument

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// Skips holds the values of --skip.
type Skips []reference

// ParseSkips takes values of the form TYPE or TYPE/NAME.
func ParseSkips(values []string) (Skips, error) {
	var skips Skips
	for _, value := range values {
		typeName, name, named := strings.Cut(value, "/")
		if typeName == "" || named && (name == "" || strings.Contains(name, "/")) {
			return nil, fmt.Errorf("--skip %q is not of the form TYPE or TYPE/NAME; write it like service/web", value)
		}
		skips = append(skips, reference{typeName: typeName, name: name})
	}
	return skips, nil
}

func (r reference) reason() string {
	return strings.TrimSuffix("--skip "+r.typeName+"/"+r.name, "/")
}

// Reason returns the --skip flag that matches an object, or "".
func (s Skips) Reason(catalog Catalog, id target.ID) string {
	for _, skip := range s {
		hasName := skip.name == "" || skip.name == id.Name
		if hasName && meansKind(parseSpelling(skip.typeName), catalog, id.GroupKind) {
			return skip.reason()
		}
	}
	return ""
}

// Apply marks the targets that are skipped. If TYPE/NAME is skipped and a selector has that type, Apply appends a
// skipped target of that name, which takes the object out of the selector. A value that skips nothing gets a notice.
func (s Skips) Apply(catalog Catalog, targets []target.Target) (all []target.Target, notices []string, err error) {
	for _, skip := range s {
		typed := parseSpelling(skip.typeName)
		ofType := targetsOfType(typed, catalog, targets)
		if len(ofType) == 0 && len(typed.matches(catalog.Kinds())) == 0 && !mayBeCustom(typed.group) {
			return nil, nil, fmt.Errorf("--skip: %w", unknownType(skip.typeName, suggestType(catalog.Kinds(), typed)))
		}
		used := false
		var members []target.Target
		for _, next := range ofType {
			switch {
			case skip.name == "" || skip.name == next.ID.Name:
				next.Skip, used = skip.reason(), true
			case next.Selector != nil:
				if err := checkName(skip.name); err != nil {
					return nil, nil, fmt.Errorf("--skip: %w", err)
				}
				member := target.Target{ID: next.ID, Version: next.Version, Goal: next.Goal, Skip: skip.reason()}
				member.ID.Name = skip.name
				members, used = append(members, member), true
			}
		}
		targets = append(targets, members...)
		if !used && !slices.ContainsFunc(targets, listsChildren) {
			notices = append(notices, skip.reason()+" matches no target")
		}
	}
	return targets, notices, nil
}

func targetsOfType(typed spelling, catalog Catalog, targets []target.Target) []*target.Target {
	var found []*target.Target
	isType := map[schema.GroupKind]bool{}
	for i := range targets {
		kind := targets[i].ID.GroupKind
		if _, checked := isType[kind]; !checked {
			isType[kind] = meansKind(typed, catalog, kind)
		}
		if isType[kind] {
			found = append(found, &targets[i])
		}
	}
	return found
}

// meansKind reports whether a type stands for the kind. A built-in type stands for one kind only, as it does
// in an argument, so that --skip service leaves a Knative Service alone. A kind that the catalog lacks is
// matched by the names that its CRD is likely to have.
func meansKind(typed spelling, catalog Catalog, kind schema.GroupKind) bool {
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
