package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/pkg/target"
)

// readManifests returns an empty input when there are none to read.
func (p *plan) readManifests(ctx context.Context, s streams, namespace string, whole bool) (*manifest.Input, error) {
	if !p.input.hasManifests() {
		return &manifest.Input{}, nil
	}
	options := p.input.options(s)
	options.Namespace, options.Goal, options.Whole = namespace, p.goal, whole
	// No cluster has been asked yet, so the short names of custom kinds are not known.
	builtIn := argument.BuiltIn()
	options.Checks, options.Skip = p.checks, func(id target.ID) string { return p.skips.Reason(builtIn, id) }
	return manifest.Read(ctx, options)
}

// targets returns the targets of the manifests and the arguments, for one cluster. The manifests come first, so that a
// manifest is still compared if an argument names the same object.
func (p *plan) targets(
	input *manifest.Input, catalog argument.Catalog, in *cluster,
) (targets []target.Target, notices []string, err error) {
	named, typeNotices, err := p.request.Targets(catalog, in.namespace, p.goal)
	if err != nil {
		return nil, nil, err
	}
	named = append(p.releaseTargets(in.namespace), named...)
	targets, skipNotices, err := p.skips.Apply(catalog, append(manifestTargets(input, in), named...))
	if err != nil {
		return nil, nil, err
	}
	if err := p.wanted.Apply(targets); err != nil {
		return nil, nil, err
	}
	for i := range targets {
		targets[i].ID.Context = in.context
	}
	kindNotices, err := argument.CheckKinds(catalog, targets[:len(input.Objects)])
	notices = slices.Concat(p.notices, p.connection.notices(), input.Notices, typeNotices, kindNotices, skipNotices)
	return targets, notices, err
}

// manifestTargets returns the manifests' targets in one cluster. It fills in that cluster's default namespace, which
// was left out when the manifests were read if the contexts have different ones.
func manifestTargets(input *manifest.Input, in *cluster) []target.Target {
	targets := input.Targets()
	for i := range targets {
		id := &targets[i].ID
		id.Namespace, id.Context = cmp.Or(id.Namespace, in.namespace), in.context
	}
	return targets
}
