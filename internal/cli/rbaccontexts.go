package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/resolver"
)

// roleSet is the roles that some contexts need, as YAML.
type roleSet struct {
	contexts []string
	yaml     string
}

// roleSets groups the contexts that need the same roles. It leaves out a context that the wait does not read.
func (f *rbacFlags) roleSets(all *clusters, targets []rbac.Target, options resolver.Options) ([]roleSet, error) {
	var sets []roleSet
	var names []string
	for _, in := range all.all() {
		name := cmp.Or(in.context, in.contextName)
		if names = append(names, name); f.onlyContext != "" && name != f.onlyContext {
			continue
		}
		// The command's own context may be a destination too.
		isOther := func(t rbac.Target) bool { return cmp.Or(t.ID.Context, all.withTargets[0].contextName) != name }
		roles, err := rbac.Roles(slices.DeleteFunc(slices.Clone(targets), isOther), options)
		if err != nil {
			return nil, err
		}
		yaml, err := rbac.YAML(roles, f.name, f.account)
		switch at := slices.IndexFunc(sets, func(set roleSet) bool { return set.yaml == yaml }); {
		case err != nil:
			return nil, err
		case len(roles) == 0:
		case at < 0:
			sets = append(sets, roleSet{[]string{name}, yaml})
		case !slices.Contains(sets[at].contexts, name):
			sets[at].contexts = append(sets[at].contexts, name)
		}
	}
	switch {
	case !f.wait.set.Changed("only-context"):
	case f.onlyContext == "":
		return nil, errors.New("--only-context is empty; check the variable that should hold it")
	case !slices.Contains(names, f.onlyContext):
		return nil, fmt.Errorf("--only-context %q is not a context of this wait; give one of %q", f.onlyContext, names)
	}
	return sets, nil
}

// joinRoleSets puts a comment before each set that names its contexts.
func joinRoleSets(sets []roleSet) string {
	var parts []string
	for _, set := range sets {
		var part strings.Builder
		for _, name := range set.contexts {
			// A CI runner obeys "##[" anywhere in a line.
			part.WriteString("# For the context " + strings.ReplaceAll(strconv.QuoteToASCII(name), "#", `\x23`) + "\n")
		}
		parts = append(parts, part.String()+set.yaml)
	}
	return strings.Join(parts, "---\n")
}
