package argument

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

var (
	// A Helm revision has at most six digits, since seven decimal digits could be a commit.
	helmNumber = regexp.MustCompile(`^[1-9][0-9]{0,5}$`)
	// Commits that are joined by commas are all wanted, each from another source of one Application.
	commits = regexp.MustCompile(`^[0-9a-f]{7,64}(\s*,\s*[0-9a-f]{7,64})*$`)
)

// Revisions holds the values of --revision, by the kind of target that each is for.
type Revisions struct{ helm, commits []string }

// ParseRevisions takes commits, and at most one Helm revision.
func ParseRevisions(values []string) (Revisions, error) {
	var r Revisions
	for _, typed := range values {
		switch value := strings.ToLower(strings.TrimSpace(typed)); {
		case value == "":
			return r, errors.New("--revision is empty; check the variable that should hold it")
		case value == target.NextRevision || helmNumber.MatchString(value):
			r.helm = append(r.helm, value)
		case commits.MatchString(value):
			r.commits = append(r.commits, strings.Join(strings.Fields(value), ""))
		default:
			return r, fmt.Errorf("--revision %q is no revision; for Helm give a number from 1 or next, "+
				"and for Flux or Argo CD a commit of seven digits or more, as git rev-parse prints it", typed)
		}
	}
	if len(r.helm) > 1 {
		return r, fmt.Errorf("--revision is both %s and %s; a Helm release takes one", r.helm[0], r.helm[1])
	}
	return r, nil
}

// Commits returns each commit that was named, whether alone or as part of A,B.
func (r Revisions) Commits() []string {
	var all []string
	for _, entry := range r.commits {
		all = append(all, strings.Split(entry, ",")...)
	}
	return all
}

// Apply sets on each target the revisions that suit its kind. A revision that suits no target is an error, since the
// wait would otherwise pass without checking it.
func (r Revisions) Apply(targets []target.Target) error {
	var release, gitOps *target.Target
	// Most HelmReleases report no commit, so if a Kustomization is a target too, the commit is only for that.
	hasKustomization := slices.ContainsFunc(targets, func(t target.Target) bool {
		return t.Skip == "" && t.ID.GroupKind == parent.Kustomization
	})
	for i := range targets {
		switch t := &targets[i]; {
		case t.Skip != "":
		case t.ID.IsHelmRelease():
			if release = t; len(t.Revisions) == 0 { // The release's own @REVISION overrules --revision.
				t.Revisions = r.helm
			}
		case t.ID.GroupKind == parent.HelmRelease && hasKustomization:
		case t.ID.GroupKind == parent.Application || t.ID.GroupKind == parent.ApplicationSet:
			gitOps, t.Revisions = t, r.commits
		case parent.TakesCommit(t.ID.GroupKind):
			gitOps = t
			isSeveral := func(entry string) bool { return strings.Contains(entry, ",") }
			t.Revisions = slices.DeleteFunc(slices.Clone(r.commits), isSeveral)
			if len(t.Revisions) == 0 && len(r.commits) > 0 {
				return fmt.Errorf("--revision %s asks for several commits at once, and %s has one source; "+
					"to accept any of them, repeat --revision", r.commits[0], t.ID)
			}
		}
	}
	switch {
	case len(r.helm)+len(r.commits) == 0:
		return nil
	case release == nil && gitOps == nil:
		return errors.New("--revision needs a target that has one: --helm NAME, " +
			"a Flux Kustomization or HelmRelease, or an Argo CD Application or ApplicationSet")
	case len(r.commits) > 0 && gitOps == nil:
		return fmt.Errorf("--revision %s is a commit, and the Helm release %s counts its revisions; "+
			"give a number, as helm history prints it, or next", r.commits[0], release.ID.Name)
	case len(r.helm) > 0 && release == nil:
		return fmt.Errorf("--revision %s is for Helm, and %s deploys commits; "+
			"give one of seven digits or more, as git rev-parse prints it", r.helm[0], gitOps.ID)
	}
	return nil
}

// OfHelm returns the revision that is for Helm releases, if there is one.
func (r Revisions) OfHelm() []string { return r.helm }
