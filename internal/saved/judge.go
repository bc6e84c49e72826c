// Package saved writes the objects and logs that explain a wait to a folder. It also judges saved objects, by running
// the resolver on them as with --timeout=0.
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

// Judge returns a result for each object of the input, in order, except for the objects that only explain another. The
// objects must have their Content, which Judge may change.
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

// judge returns a result for each row. The input may repeat an object, but a cluster has only one version of it, so
// each repeat is judged in a further run of the resolver.
func (s *store) judge(ctx context.Context, rows []manifest.Object, options resolver.Options) []resolver.ResourceResult {
	options.Once = true
	var runs [][]int
	for i, row := range rows {
		repeat := slices.Index(s.versions[s.idOf(row.ID)], row.Content)
		for len(runs) <= repeat {
			runs = append(runs, nil)
		}
		runs[repeat] = append(runs[repeat], i)
	}

	results := make([]resolver.ResourceResult, len(rows))
	for repeat, members := range runs {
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
			// The result keeps the input's ID, which may lack the namespace, and so must the object's own warnings.
			warnings := results[i].Warnings.All()
			for j := range warnings {
				if warnings[j].About == results[i].ResourceIdentifier {
					warnings[j].About = rows[i].ID
				}
			}
			results[i].ResourceIdentifier, results[i].Elapsed = rows[i].ID, 0
		}
	}
	return results
}

// outcomeOf returns one outcome for results that may come from several runs of the resolver.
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
