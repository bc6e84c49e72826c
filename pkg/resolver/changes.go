package resolver

import (
	"slices"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/pkg/status"
)

// comparedOf gives the resource whose revisions tell what the release of a target has changed. That is the target
// itself if it is a Helm release, and otherwise the last resource on the path to the cause.
func comparedOf(root *targetset.Resource) (r *targetset.Resource, wanted evaluate.Comparison, found bool) {
	cause := root
	for cause.Result.Cause != nil && cause.Child(cause.Result.Cause.Child) != nil {
		cause = cause.Child(cause.Result.Cause.Child)
	}
	focus := changes.Focus{Workload: cause.ID}
	if path := cause.Result.Path; len(path) > 0 { // The cause has been rolled back or deleted.
		focus.Workload = path[len(path)-1]
	}
	if problem := cause.Result.Problem; problem != nil && problem.Container != nil {
		focus.Container = problem.Container.Name
	}
	if root.ID.IsHelmRelease() {
		cause = root
	}
	wanted, found = cause.State.Comparison(focus)
	return cause, wanted, found && root.Target.Goal.Ready()
}

// readChanges asks what the releases of the failed targets have changed, or those of the pending ones if none has
// failed.
func (l *loop) readChanges() {
	var pending []*targetset.Resource
	for r := range l.set.All() {
		if !r.IsChild() && r.IsPending() && (l.counts.Failed == 0 || r.Result.Verdict.Status == status.Failed) {
			pending = append(pending, r)
		}
	}
	slices.SortFunc(pending, targetset.Compare)
	for _, root := range pending {
		if r, wanted, found := comparedOf(root); found && len(l.comparisons) < maxLogs {
			l.comparisons[root] = wanted
			l.clusters.Of(r.ID).Compare(r, wanted)
		}
	}
}

// changesOf gives what a target's release has changed, or nil if nothing is known of the previous release.
func (l *loop) changesOf(root *targetset.Resource) *status.Changes {
	wanted, wasAsked := l.comparisons[root]
	if !wasAsked {
		return nil
	}
	compared, _ := l.clusters.Of(wanted.ID).Compared(wanted)
	if compared == nil {
		return nil
	}
	found := compared.Changes
	if wanted.ID != root.ID { // Its parent would undo a rollback of the workload.
		found.Since += " of " + evaluate.PathText(wanted.ID)
		found.Previous, found.Command = root.State.PreviousCommit(), ""
	}
	return &found
}
