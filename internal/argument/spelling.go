package argument

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
)

// Catalog holds the kinds that can be named.
type Catalog interface {
	// Kinds returns the kinds with their groups in order of priority.
	Kinds() []kube.Kind
	Lookup(kind schema.GroupKind, version string) (kube.Kind, error)
}

// spelling is a type as typed: resource, resource.group or resource.version.group.
type spelling struct {
	resource, version, group string
	qualified                bool
}

var versionPattern = regexp.MustCompile(`^v\d+((alpha|beta|api)\w+)?$`)

func parseSpelling(typeName string) spelling {
	var parsed spelling
	parsed.resource, parsed.group, parsed.qualified = strings.Cut(typeName, ".")
	parsed.group = strings.ToLower(parsed.group)
	if version, group, _ := strings.Cut(parsed.group, "."); versionPattern.MatchString(version) {
		parsed.version, parsed.group = version, group
	}
	return parsed
}

// matches returns the kinds that a spelling may mean, best first. As in kubectl, a
// full name beats a short one, and a group may be cut short.
func (s spelling) matches(all []kube.Kind) []kube.Kind {
	var ranked [4][]kube.Kind
	for _, kind := range all {
		rank := 0
		switch group := kind.GVK.Group; {
		case !s.qualified || group == s.group || group == s.version+"."+s.group:
		case s.group != "" && strings.HasPrefix(group, s.group):
			rank += 2
		default:
			continue
		}
		switch {
		case containsFold(fullNames(kind), s.resource):
		case containsFold(kind.ShortNames, s.resource):
			rank++
		default:
			continue
		}
		ranked[rank] = append(ranked[rank], kind)
	}
	return slices.Concat(ranked[:]...)
}

func fullNames(kind kube.Kind) []string {
	return []string{kind.Singular, kind.Plural, kind.GVK.Kind}
}

func containsFold(names []string, wanted string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
}

// Find returns the kind that a type stands for, if the catalog has it.
func Find(catalog Catalog, typeName string) (kube.Kind, bool) {
	if found := parseSpelling(typeName).matches(catalog.Kinds()); len(found) > 0 {
		return found[0], true
	}
	return kube.Kind{}, false
}

// resolve returns the kind that a type stands for, or several for a category such as "all". For a type whose CRD may
// not be installed yet, it returns a placeholder whose Kind is the resource name as the user wrote it.
func resolve(catalog Catalog, typeName string) (found []kube.Kind, notice string, err error) {
	typed := parseSpelling(typeName)
	if found = typed.matches(catalog.Kinds()); len(found) > 0 {
		best := found[0]
		best.GVK.Version = typed.version
		if len(found) > 1 && !kinds.IsBuiltInGroup(best.GVK.Group) {
			notice = fmt.Sprintf("took %q for %s; for the other type of that name, write %s",
				typeName, FullName(best), FullName(found[1]))
		}
		return []kube.Kind{best}, notice, nil
	}
	for _, kind := range catalog.Kinds() {
		if containsFold(kind.Categories, typeName) {
			found = append(found, kind)
		}
	}
	if len(found) > 0 {
		return found, "", nil
	}

	suggestion := suggestType(catalog.Kinds(), typed)
	if !mayBeCustom(typed.group) || typed.resource == "" {
		return nil, "", unknownType(typeName, suggestion)
	}
	if suggestion != "" {
		notice = fmt.Sprintf("the cluster has no type %q yet; %s", typeName, text.DidYouMean(suggestion))
	}
	placeholder := schema.GroupVersionKind{Group: typed.group, Version: typed.version, Kind: typed.resource}
	return []kube.Kind{{GVK: placeholder, Namespaced: true}}, notice, nil
}

// mayBeCustom reports whether a CRD could define the group, which must then have a dot.
func mayBeCustom(group string) bool {
	return strings.Contains(group, ".") && !kinds.IsBuiltInGroup(group)
}

// ErrUnknownType is wrapped in the error for a type that the catalog does not have.
var ErrUnknownType = errors.New("unknown type")

func unknownType(typeName, suggestion string) error {
	if suggestion != "" {
		return fmt.Errorf("%w %q; %s", ErrUnknownType, typeName, text.DidYouMean(suggestion))
	}
	return fmt.Errorf("%w %q; kubectl api-resources lists them. "+
		"If its CRD is still on its way, write the group too: %s.GROUP",
		ErrUnknownType, typeName, parseSpelling(typeName).resource)
}

// FullName returns the spelling that means one kind alone, such as deployments.apps.
func FullName(kind kube.Kind) string {
	return schema.GroupResource{Group: kind.GVK.Group, Resource: kind.Plural}.String()
}

func suggestType(all []kube.Kind, typed spelling) string {
	var typeNames []string
	for _, kind := range all {
		for _, name := range slices.Concat([]string{kind.Singular, kind.Plural}, kind.ShortNames) {
			if typed.qualified {
				name = schema.GroupResource{Group: kind.GVK.Group, Resource: name}.String()
			}
			typeNames = append(typeNames, name)
		}
	}
	if !typed.qualified {
		return text.Closest(typeNames, typed.resource)
	}
	if !mayBeCustom(typed.group) {
		if elsewhere := (spelling{resource: typed.resource}).matches(all); len(elsewhere) > 0 {
			return FullName(elsewhere[0])
		}
	}
	return text.Closest(typeNames, schema.GroupResource{Group: typed.group, Resource: typed.resource}.String())
}
