// Package saved writes what explains a wait to a folder, and judges saved objects by giving the resolver one look at
// them.
package saved

import (
	"context"
	"slices"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Judge gives a result for each object of the input, in its order, but for those that only explain another. The
// objects need their Content, and may be changed.
func Judge(ctx context.Context, input *manifest.Input, options resolver.Options) *resolver.Summary {
	objects := newStore(input.Objects)
	summary := &resolver.Summary{Notices: input.Notices}
	var rows []manifest.Object
	for _, object := range objects.subjects() {
		if object.Skip == "" {
			rows = append(rows, object)
			continue
		}
		skipped := resolver.Skipped{ResourceIdentifier: object.ID, Source: object.Source, Reason: object.Skip}
		summary.Skipped = append(summary.Skipped, skipped)
	}
	summary.Resources = objects.judge(ctx, rows, options)
	summary.Outcome = outcomeOf(ctx, summary.Resources)
	return summary
}

// judge gives a result for each row. A cluster has one version of an object, so each repeat takes another look.
func (s *store) judge(ctx context.Context, rows []manifest.Object, options resolver.Options) []resolver.ResourceResult {
	options.Once = true
	var looks [][]int
	for i, row := range rows {
		repeat := slices.Index(s.versions[s.idOf(row.ID)], row.Content)
		for len(looks) <= repeat {
			looks = append(looks, nil)
		}
		looks[repeat] = append(looks[repeat], i)
	}

	results := make([]resolver.ResourceResult, len(rows))
	for repeat, members := range looks {
		var targets []target.Target
		for _, i := range members {
			row := rows[i]
			targets = append(targets, target.Target{
				ID: s.idOf(row.ID), Version: row.Version, Goal: row.Goal, Source: row.Source, Manifest: row.Manifest,
			})
		}
		summary := resolver.New(s.cluster(repeat), nil, options).Run(ctx, targets, nil)
		for at, i := range members {
			results[i] = summary.Resources[at]
			results[i].ResourceIdentifier, results[i].Elapsed = rows[i].ID, 0
		}
	}
	return results
}

// outcomeOf joins the outcomes of the looks.
func outcomeOf(ctx context.Context, results []resolver.ResourceResult) resolver.Outcome {
	var counts aggregate.Counts
	for i := range results {
		counts.Add(results[i].Status)
	}
	switch {
	case ctx.Err() != nil:
		return resolver.OutcomeInterrupted
	case counts.Status() == status.Failed:
		return resolver.OutcomeFailed
	case counts.Status() == status.Current:
		return resolver.OutcomeMet
	default:
		return resolver.OutcomeTimeout
	}
}
