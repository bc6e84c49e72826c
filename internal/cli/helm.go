package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/pkg/target"
)

// release is a value of --helm. The namespace and the revision may be empty.
type release struct{ namespace, name, revision string }

func parseRelease(value string) (release, error) {
	var r release
	rest, revision, hasRevision := strings.Cut(value, "@")
	r.name, r.revision = rest, strings.ToLower(revision)
	namespace, name, hasNamespace := strings.Cut(rest, "/")
	if hasNamespace {
		r.namespace, r.name = namespace, name
	}
	switch {
	case value == "":
		return r, errors.New("--helm is empty; check the variable that should hold it")
	case r.name == "" || hasNamespace && namespace == "" || hasRevision && revision == "":
		return r, fmt.Errorf("a part of --helm %q is empty; check the variable that should hold it", value)
	case strings.Contains(r.name, "/") || hasNamespace && len(validation.IsDNS1123Label(namespace)) > 0:
		return r, fmt.Errorf("--helm takes a release as [NAMESPACE/]NAME[@REVISION], such as shop/web@12, not %q", value)
	}
	return r, nil
}

// releaseTargets returns a target for each --helm, and then one for --helm-all.
func (p *plan) releaseTargets(namespace string) []target.Target {
	var targets []target.Target
	for _, r := range p.namedReleases {
		targets = append(targets, target.HelmRelease(cmp.Or(r.namespace, namespace), r.name))
	}
	if p.allReleases {
		if p.allNamespaces {
			namespace = ""
		}
		all := target.HelmRelease(namespace, "")
		all.Selector = &target.Selector{Labels: p.input.selector.text, MinCount: p.minCount}
		targets = append(targets, all)
	}
	for i := range targets {
		targets[i].Goal, targets[i].Checks, targets[i].Revisions = p.goal, p.checks, p.wanted.OfHelm()
	}
	for i, r := range p.namedReleases {
		if r.revision != "" {
			targets[i].Revisions = []string{r.revision}
		}
	}
	return targets
}

func (p *plan) hasReleases() bool { return len(p.releases) > 0 || p.allReleases }

func (p *plan) parseReleases() error {
	for _, value := range p.releases {
		r, err := parseRelease(value)
		if err != nil {
			return err
		}
		p.namedReleases = append(p.namedReleases, r)
	}
	hasNoRevision := slices.ContainsFunc(p.namedReleases, func(r release) bool { return r.revision == "" })
	switch revisions := p.wanted.OfHelm(); {
	case len(p.releases) > 0 && p.allNamespaces && !p.allReleases:
		return errors.New("-A does not go with --helm; give the release's namespace, as in --helm NAMESPACE/NAME, " +
			"or take all releases with --helm-all")
	case len(revisions) > 0 && p.allReleases:
		return errors.New("--revision does not go with --helm-all, since each release counts its own; " +
			"add --helm NAMESPACE/NAME@REVISION for a release that needs one")
	case len(revisions) > 0 && len(p.releases) > 0 && !hasNoRevision:
		return fmt.Errorf("--revision %s is for no release, since each has its own @REVISION; leave it out", revisions[0])
	}
	return checkReleases(p.releaseTargets(p.connection.defaultNamespace()))
}

func checkReleases(releases []target.Target) error {
	for i, r := range releases {
		flag := "--helm"
		if r.Selector != nil {
			// A selector has no name to check, only a goal.
			flag, r.ID = "--helm-all", target.HelmRelease("any", "any").ID
		}
		if _, err := helm.NewFollower(r, false); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		// Given two revisions of one release, the wait would take the first, and pass without checking the other.
		conflicts := func(other target.Target) bool { return other.ID == r.ID && !slices.Equal(other.Revisions, r.Revisions) }
		if r.Selector == nil && slices.ContainsFunc(releases[:i], conflicts) {
			return fmt.Errorf("--helm names %s twice, with different revisions; keep one", r.ID)
		}
	}
	return nil
}
