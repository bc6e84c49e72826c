// Package argument turns kubectl's TYPE and NAME arguments into targets, and
// checks the kinds of all targets against those that a cluster serves.
package argument

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/kwait/kwait/pkg/target"
)

// Options are the flags that bear on the arguments.
type Options struct {
	// Selector is nil with none of -l, --field-selector and --all.
	Selector      *target.Selector
	AllNamespaces bool
}

// Request holds parsed arguments, whose types have not been looked up yet.
type Request struct {
	options    Options
	references []reference
}

// reference is a type as the user wrote it, and a name. With no name, it stands for all the objects that the selector
// matches.
type reference struct {
	typeName, name string
}

// Parse checks the form of the arguments. It needs no cluster, so a mistake is reported at once.
func Parse(arguments []string, options Options) (*Request, error) {
	request := &Request{options: options}
	var typeNames []string
	named := false
	for _, argument := range joinCommas(arguments) {
		switch {
		case looksLikeManifest(argument):
			return nil, forgottenFlag(argument)
		case strings.Contains(argument, "/"):
			// "$(kubectl get -o name)" in quotes is one argument.
			for _, field := range strings.Fields(argument) {
				next, err := parseReference(field)
				if err != nil {
					return nil, err
				}
				request.references = append(request.references, next)
			}
		case typeNames == nil:
			typeNames = strings.FieldsFunc(argument, func(char rune) bool { return char == ',' })
			if len(typeNames) == 0 {
				return nil, errors.New("a type is empty; check the variable that should hold it")
			}
		default:
			if err := checkName(argument); err != nil {
				return nil, err
			}
			named = true
			for _, typeName := range typeNames {
				request.references = append(request.references, reference{typeName: typeName, name: argument})
			}
		}
	}
	if named {
		return request, nil
	}
	if len(typeNames) > 0 && options.Selector == nil {
		if _, isType := Find(BuiltIn(), typeNames[0]); !isType && exists(typeNames[0]) {
			return nil, forgottenFlag(typeNames[0])
		}
		return nil, fmt.Errorf("%[1]q needs a name or a selector; "+
			"write %[1]s/NAME, or add -l, --field-selector or --all", strings.Join(typeNames, ","))
	}
	for _, typeName := range typeNames {
		request.references = append(request.references, reference{typeName: typeName})
	}
	return request, nil
}

// joinCommas reads "deploy, sts" as "deploy,sts", as kubectl does.
func joinCommas(arguments []string) []string {
	var joined []string
	for _, argument := range arguments {
		if last := len(joined) - 1; last >= 0 && strings.HasSuffix(joined[last], ",") {
			joined[last] += argument
		} else {
			joined = append(joined, argument)
		}
	}
	return joined
}

// looksLikeManifest spots a forgotten -f. A ConfigMap may well be called
// app.yaml, so a name like that counts only if the file is there.
func looksLikeManifest(argument string) bool {
	isRelative := strings.HasPrefix(argument, "./") || strings.HasPrefix(argument, "../")
	if argument == "-" || isRelative || strings.Contains(argument, "://") {
		return true
	}
	info, err := os.Stat(argument)
	if err != nil {
		return false
	}
	if info.IsDir() {
		return argument == "." || strings.HasPrefix(argument, "/") || strings.HasSuffix(argument, "/")
	}
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(argument))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func forgottenFlag(path string) error {
	return fmt.Errorf("%s is a path, not a type or a name; write -f "+
		"before each path, or quote a pattern: -f '*.yaml'", path)
}

func parseReference(argument string) (reference, error) {
	typeName, name, _ := strings.Cut(argument, "/")
	if typeName == "" || name == "" || strings.Contains(name, "/") || strings.Contains(argument, ",") {
		return reference{}, fmt.Errorf("%q is not of the form TYPE/NAME; "+
			"write it like deploy/web, with spaces between several, and -n for the namespace", argument)
	}
	return reference{typeName: typeName, name: name}, checkName(name)
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("a name is empty; check the variable that should hold it")
	case strings.Contains(name, "{{") || strings.Contains(name, "$"):
		return fmt.Errorf("the name %q holds an unrendered template; check the quotes around it", name)
	case strings.ContainsAny(name, "%*") || name == "." || name == "..",
		strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q is not the name of an object; give a name in full, or use -l to match several", name)
	}
	return nil
}

// HasNames reports whether any argument names an object.
func (r *Request) HasNames() bool {
	return slices.ContainsFunc(r.references, func(next reference) bool { return next.name != "" })
}

// Selects reports whether any type takes its members from the selector.
func (r *Request) Selects() bool {
	return slices.ContainsFunc(r.references, func(next reference) bool { return next.name == "" })
}

// Targets returns a target for each argument. The targets that use the selector share one *target.Selector, so that
// their matches count together towards --min-count.
func (r *Request) Targets(
	catalog Catalog, namespace string, goal target.Goal,
) (targets []target.Target, notices []string, err error) {
	for _, next := range r.references {
		found, notice, err := resolve(catalog, next.typeName)
		if path := next.typeName + "/" + next.name; err != nil && next.name != "" && exists(path) {
			return nil, nil, forgottenFlag(path)
		}
		if err != nil {
			return nil, nil, cmp.Or(next.suggestHelm(), err)
		}
		if notice != "" && !slices.Contains(notices, notice) {
			notices = append(notices, notice)
		}
		if next.name != "" && len(found) > 1 {
			return nil, nil, fmt.Errorf("%q stands for several types, so it takes no name; "+
				"name the type itself, or use -l or --all", next.typeName)
		}
		for _, kind := range found {
			wanted := target.Target{
				ID:      target.ID{GroupKind: kind.GVK.GroupKind(), Namespace: namespace, Name: next.name},
				Version: kind.GVK.Version,
				Goal:    goal,
			}
			switch {
			case next.name == "" && r.options.AllNamespaces:
				wanted.Selector, wanted.ID.Namespace = r.options.Selector, ""
			case next.name == "":
				wanted.Selector = r.options.Selector
			case r.options.AllNamespaces && kind.Namespaced:
				return nil, nil, fmt.Errorf("-A does not go with a name; "+
					"give -n, or write: %s -A --field-selector metadata.name=%s", next.typeName, next.name)
			}
			targets = append(targets, wanted)
		}
	}
	return targets, notices, nil
}

// suggestHelm returns the error for an unknown type that may mean a Helm release, or nil.
func (r reference) suggestHelm() error {
	if r.name == "" || !slices.Contains([]string{"release", "releases", "helm"}, strings.ToLower(r.typeName)) {
		return nil
	}
	return fmt.Errorf("unknown type %q; for a Helm release, write --helm %s", r.typeName, r.name)
}
