package evaluate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// followListed is for a parent that names its children: a Helm release, or an object of Flux or Argo CD.
func (e *evaluation) followListed(verdict status.Verdict) status.Verdict {
	release := cmp.Or(e.release, e.snapshot.release)
	if release == nil || !e.Policy.Children || !e.Spec.Goal.Ready() && !e.ID.IsHelmRelease() {
		return verdict
	}
	if verdict.Status == status.InProgress && release.Advice != "" {
		e.result.Details = append(e.result.Details, release.Advice)
	}
	if release.IsElsewhere() {
		return e.judgeElsewhere(verdict, release)
	}
	release = e.standingRelease(release)
	stage := release.Stage
	if stage == parent.Preparing {
		return verdict
	}

	children, commits := release.Children, e.object.commit
	e.needs.Terms = Terms{
		Since: e.stageSince(stageKey{release.Revision.Name, stage}),
		Began: e.snapshot.skew.Local(release.Began), Applying: stage == parent.Applying,
		Commits: commits.reached.With(e.Terms.Commits),
	}
	if e.ID.IsHelmRelease() {
		e.needs.Terms.Release, _ = e.Comparison(changes.Focus{})
	}
	if later := e.snapshot.release; e.release != nil && e.release != later {
		applied := commits.applied
		e.needs.Terms.OvertakenAt = commits.overtakenAt
		e.needs.Terms.AppliedBy = workload.Latest(applied.statusWritten, applied.written)
		isUnfinished := release.Partial || stage == parent.Applying
		if isUnfinished && release != later.LastSync && later.Stage == parent.Applied {
			children, e.needs.Terms.Applying = later.Children, false
		}
	} else if e.isOtherRevision || release.Suspended {
		e.needs.Terms.Commits = nil // What is beneath it has no more reason to act than it has.
	}
	e.speaksThroughChildren = stage == parent.Applied && !release.Partial && len(children) > 0
	return e.judgeByChildren(verdict, e.withUnlisted(children, release))
}

// standingRelease keeps the children of an applied revision while the deployer reconciles it again. Each run of a
// Kustomization begins by resetting the status of the last run, and Argo CD begins to sync a later commit before it
// names that commit. If the user asked for no commit, that sync may be the repair of these very children, so an
// Application then keeps none.
func (e *evaluation) standingRelease(release *parent.Release) *parent.Release {
	state := &e.generation
	if release.Stage == parent.Applied && !release.Partial {
		state.applied = release
	}
	keeps := e.ID.GroupKind == parent.Kustomization ||
		e.ID.GroupKind == parent.Application && len(e.object.commit.reached) > 0
	if keeps && state.applied != nil && state.applied.Revision.Name == release.Revision.Name &&
		release.Revision.Name != "" {
		return state.applied
	}
	return release
}

// judgeElsewhere is for a parent whose children are in a cluster that the wait was not given.
func (e *evaluation) judgeElsewhere(verdict status.Verdict, release *parent.Release) status.Verdict {
	const how = "; name a context for it with --destination-context"
	e.needs.Notices = append(e.needs.Notices, e.ID.String()+" deploys to another cluster, so its own status decides"+how)
	e.warn(warning.OtherCluster, "its objects are in the cluster "+release.Destination.String()+", and were not checked")

	// An autoscaler that has no metrics yet is Degraded too, so this is no reason to fail before the time is up.
	isOurs := !release.Degraded.IsZero() && len(e.object.commit.reached) > 0 && verdict.Status == status.InProgress
	if isOurs && e.Phase == LastCheck && e.Now.Sub(e.snapshot.skew.Local(release.Degraded)) >= e.Policy.Grace {
		e.result.Details = append(e.result.Details, "its pods are in another cluster"+how)
		return failed(reason.Failed, text.Clauses(verdict.Message, "it has stayed Degraded since the sync"))
	}
	return verdict
}

// withUnlisted adds the workloads that a parent has written, and lists only once it is done.
func (e *evaluation) withUnlisted(children []parent.Child, release *parent.Release) []parent.Child {
	if release.Unlisted == nil || release.Destination != nil {
		return children
	}
	wanted := labels.SelectorFromValidatedSet(release.Unlisted.Labels)
	for _, kind := range append(slices.Clone(parent.WorkloadKinds), parent.JobKind) {
		w := watchAll(kind, release.Unlisted.Namespace, release.Unlisted.Labels)
		w.Keep, w.ExplainsOnly = All|Labelled, true
		e.watch(w)
		for _, s := range e.Related.Snapshots(w) {
			isListed := slices.ContainsFunc(children, func(child parent.Child) bool { return child.ID == s.ID })
			if !isListed && !s.deleting && wanted.Matches(s.labels) {
				child := parent.Child{Target: target.Target{ID: s.ID}, Role: parent.Listed}
				if kind == parent.JobKind { // It may be a hook, which Helm judges and deletes.
					child.Role, child.SkipIfAbsent = parent.Hook, "it may have run and been removed"
				}
				children = append(slices.Clip(children), child)
			}
		}
	}
	return children
}
