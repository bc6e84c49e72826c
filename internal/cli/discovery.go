package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// An API server that has just started answers before it lists the custom kinds, so an unknown type is asked for again.
const (
	unknownTypeFor   = 3 * time.Second
	unknownTypeEvery = 500 * time.Millisecond
)

// guessTargets returns the targets as they would be on a cluster that has only the built-in kinds. It returns none if
// an argument has a type that only the cluster can resolve.
func (p *plan) guessTargets(input *manifest.Input, in *cluster) []target.Target {
	builtIn := argument.BuiltIn()
	for i := range builtIn {
		builtIn[i].Categories = nil // A category such as "all" may include custom kinds too.
	}
	targets, _, err := p.targets(input, builtIn, in)
	if err != nil {
		return nil
	}
	return targets
}

// discoverTargets returns the targets as they are on the cluster. It discovers the groups of the guessed targets, and
// all others only if there is no guess, or to explain an error.
func (p *plan) discoverTargets(
	ctx context.Context, input *manifest.Input, catalog *kube.Catalog, in *cluster, guessed []target.Target,
) (targets []target.Target, notices []string, err error) {
	if len(guessed) > 0 {
		catalog.Discover(ctx, groupsFor(guessed, catalog.Groups())...)
		if targets, notices, err = p.targets(input, catalog, in); err == nil {
			return targets, notices, p.checkActionRevision(targets)
		}
	}
	catalog.Discover(ctx, catalog.Groups()...)
	targets, notices, err = p.targets(input, catalog, in)

	ctx, cancel := context.WithTimeout(ctx, unknownTypeFor)
	defer cancel()
	for errors.Is(err, argument.ErrUnknownType) && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(unknownTypeEvery):
			if catalog.Refresh(ctx, catalog.Groups()...) == nil {
				targets, notices, err = p.targets(input, catalog, in)
			}
		}
	}
	return targets, notices, cmp.Or(err, p.checkActionRevision(targets))
}

// groupsFor returns the served groups that the targets may mean. A custom group may have been cut short or misspelt,
// and its first label may have been taken for a version.
func groupsFor(targets []target.Target, served []string) []string {
	var groups []string
	for kind := range kindsOf(targets) {
		groups = append(groups, kind.Group)
		if kinds.IsBuiltInGroup(kind.Group) {
			continue
		}
		if closest := text.Closest(served, kind.Group); closest != "" {
			groups = append(groups, closest)
		}
		for _, group := range served {
			if strings.HasPrefix(group, kind.Group) || group == kind.Version+"."+kind.Group {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

func kindsOf(targets []target.Target) map[schema.GroupVersionKind]bool {
	found := map[schema.GroupVersionKind]bool{}
	for i := range targets {
		found[targets[i].ID.GroupKind.WithVersion(targets[i].Version)] = true
	}
	return found
}

// assumeServed lets the wait read the guessed targets while discovery is under way, which saves a round trip. It
// reports whether that is possible, for which all their kinds must be built in.
func assumeServed(ctx context.Context, catalog *kube.Catalog, guessed []target.Target) bool {
	builtIn := argument.BuiltIn()
	for kind := range kindsOf(guessed) {
		known, err := builtIn.Lookup(kind.GroupKind(), kind.Version)
		if err != nil || kind.Version != "" && kind.Version != known.GVK.Version {
			return false
		}
	}
	return len(guessed) > 0 && catalog.Assume(ctx, builtIn)
}

// guessedRight reports whether discovery confirmed the kinds that assumeServed assumed, and gave the same targets.
func guessedRight(catalog *kube.Catalog, guessed, targets []target.Target) bool {
	for kind := range kindsOf(guessed) {
		if !catalog.Confirms(kind.GroupKind(), kind.Version) {
			return false
		}
	}
	return slices.EqualFunc(guessed, targets, func(a, b target.Target) bool {
		return a.ID == b.ID && a.Version == b.Version && a.Skip == b.Skip
	})
}
