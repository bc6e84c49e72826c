package resolver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/pkg/status"
)

// At the end of a wait, logs and previous releases are each read for at most this many resources.
const maxLogs = 10

// problems are those whose logs were asked for. The summary shows these, even if the pods have changed since, so that
// each log matches its problem.
type problems map[*targetset.Resource]*diagnose.Problem

// readLogs asks for the logs of the first maxLogs resources that have a problem, failed resources first.
func (l *loop) readLogs(outcome Outcome) problems {
	all := problems{}
	for r := range l.set.All() {
		problem := r.Result.ProblemToExplain(r.ID, outcome == OutcomeFailed)
		if useful, _ := problem.Logs(); useful {
			all[r] = problem
		}
	}
	rank := func(r *targetset.Resource) int {
		if r.Result.Verdict.Status == status.Failed {
			return 0
		}
		return 1
	}
	ranked := slices.SortedFunc(maps.Keys(all), func(a, b *targetset.Resource) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), targetset.Compare(a, b))
	})
	chosen := problems{}
	for _, r := range ranked[:min(len(ranked), maxLogs)] {
		chosen[r] = all[r]
		l.clusters.Of(r.ID).ReadLog(all[r])
	}
	return chosen
}

// resultOf gives where a resource stands, with no diagnosis and no children.
func (l *loop) resultOf(r *targetset.Resource) ResourceResult {
	result := ResourceResult{
		ResourceIdentifier: r.ID, Source: r.Target.Source, Zone: r.State.Zone(),
		Verdict: r.Result.Verdict, Error: r.Result.Err, Removed: r.Result.Hidden,
		Timeline: newTimeline(r.Result.Timeline), Warnings: newWarnings(r.Result.Warnings), Cause: newCause(&r.Result),
	}
	if r.ID.Name == "" && r.Target.Selector != nil {
		result.Selector = r.Target.Selector.String()
	}
	if !r.ChangedAt.IsZero() {
		result.Elapsed = r.ChangedAt.Sub(l.start)
	}
	return result
}

// treeOf gives the result of a resource with those of its children. A child that several of them list has its own
// children only where it first appears, so that the tree is no larger than the graph.
func (l *loop) treeOf(root *targetset.Resource, resultOf func(*targetset.Resource) ResourceResult) ResourceResult {
	if len(root.Children) == 0 {
		return resultOf(root)
	}
	expanded := map[*targetset.Resource]bool{}
	var expand func(r *targetset.Resource) ResourceResult
	expand = func(r *targetset.Resource) ResourceResult {
		result := resultOf(r)
		if len(r.Children) == 0 || expanded[r] {
			return result
		}
		expanded[r] = true
		for _, child := range r.Children {
			if !child.Result.Hidden {
				result.addChild(expand(child))
			}
		}
		return result
	}
	return expand(root)
}

func (l *loop) summarize(outcome Outcome, cause error, logged problems) *Summary {
	if logged != nil {
		l.clusters.Each(func(cache *cluster.Cache) { cache.NoticeWhatIsMissing(slices.Collect(maps.Values(logged))) })
		l.passOnNotices()
	}
	summary := &Summary{
		Outcome: outcome, Error: cause, Elapsed: l.now.Sub(l.start), Notices: l.clusters.Notices(),
		Resources: make([]ResourceResult, 0, l.counts.Total), Start: l.start,
	}
	conclude := func(r *targetset.Resource) ResourceResult { return l.conclude(r, summary, logged) }
	for _, t := range l.set.Targets {
		if t.Skip != "" && t.Original() == t {
			summary.Skipped = append(summary.Skipped, Skipped{t.ID, t.Source, t.Skip})
		}
		for _, r := range slices.SortedFunc(l.set.ResourcesOf(t), targetset.Compare) {
			if !r.Result.Hidden {
				summary.Resources = append(summary.Resources, l.treeOf(r, conclude))
			} else if t.Selection == nil {
				summary.Skipped = append(summary.Skipped, Skipped{t.ID, t.Source, t.SkipIfAbsent})
			}
		}
	}
	for r := range l.set.All() {
		if r.IsChild() && r.Result.Skipped != "" {
			summary.Skipped = append(summary.Skipped, Skipped{r.ID, r.Target.Source, r.Result.Skipped})
		}
	}
	return summary
}

// conclude gives a resource's last result, with a diagnosis if it did not meet its goal.
func (l *loop) conclude(r *targetset.Resource, summary *Summary, logged problems) ResourceResult {
	result := l.resultOf(r)
	if result.Status == status.Current {
		return result
	}
	if result.Status != status.Failed {
		result.Elapsed = summary.Elapsed
	}
	if r.Result.IsUnread() {
		result.Error = cmp.Or(l.clusters.Of(r.ID).Source(r.Target).Err, summary.Error)
	}
	problem := cmp.Or(logged[r], r.Result.ProblemToExplain(r.ID, summary.Outcome == OutcomeFailed))
	result.Diagnosis, result.Message = r.State.Diagnose(l.input(r), problem)
	result.Diagnosis.Logs = l.clusters.Of(r.ID).Log(problem)

	if cause := r.Result.Cause; cause != nil {
		if child := r.Child(cause.Child); child != nil && !child.Result.Hidden && !child.Result.IsCurrent() {
			result.Diagnosis = evaluate.Inherit(r.ID, &child.Result, cause, *l.conclude(child, summary, logged).Diagnosis)
		}
	}
	result.Diagnosis.Changes = l.changesOf(r)
	return result
}
