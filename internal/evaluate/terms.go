package evaluate

import (
	"maps"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// Terms are what a parent asks of all its children.
type Terms struct {
	// Dormant tells that the parent cannot say at the moment which its children are, as when it is about to apply a
	// revision or cannot be read. Those that it had do not count, but are not forgotten: most will count again.
	Dormant bool
	// Since is when the parent was seen to reach its present stage. A child's watch may lag behind its parent's, so no
	// outcome rests on a child that has not been read since.
	Since time.Time
	// Began is when the parent began this revision, if it tells. While Applying, only what was written since counts.
	Began    time.Time
	Applying bool
	// Release is set if the parent is a Helm release. Comparing it with the previous record shows what it has changed.
	Release Comparison
	// Commits are those that a nested deployer must have reached, for each source that it has too.
	Commits parent.Commits
	// OvertakenAt, unless zero, is when the parent was seen to move on to a later commit. AppliedBy is then the last
	// moment at which it may have written the wanted one.
	OvertakenAt, AppliedBy time.Time
}

// Equal tells that a child has no need to be evaluated again.
func (t *Terms) Equal(other *Terms) bool {
	return t.Dormant == other.Dormant && t.Since.Equal(other.Since) && t.Began.Equal(other.Began) &&
		t.Applying == other.Applying &&
		t.OvertakenAt.Equal(other.OvertakenAt) && t.AppliedBy.Equal(other.AppliedBy) &&
		maps.EqualFunc(t.Commits, other.Commits, slices.Equal)
}

// And gives the terms of a child that two parents list. It must satisfy both.
func (t Terms) And(other Terms) Terms {
	switch {
	case t.Dormant:
		return other
	case other.Dormant:
		return t
	}
	both := t
	both.Since, both.Commits = workload.Latest(t.Since, other.Since), t.Commits.With(other.Commits)
	if t.Applying {
		both.Began, both.Applying = other.Began, other.Applying
	}
	if !t.OvertakenAt.IsZero() {
		both.OvertakenAt, both.AppliedBy = other.OvertakenAt, other.AppliedBy
	}
	return both
}

// stageState remembers since when a parent has been at its present stage.
type stageState struct {
	key   stageKey
	since time.Time
}

type stageKey struct {
	revision string
	stage    parent.Stage
}

func (e *evaluation) stageSince(key stageKey) time.Time {
	state := &e.generation.stage
	if state.since.IsZero() || state.key != key {
		*state = stageState{key, e.Now}
	}
	return state.since
}

func (e *evaluation) isChild() bool { return e.Spec.Role != parent.Requested }

// skipUnwritten leaves out a child that its parent has yet to write. It is still the old release, which this one may
// be about to repair.
func (e *evaluation) skipUnwritten() (status.Verdict, bool) {
	isWritten := !e.Terms.Applying || e.object.last != nil && !e.object.last.written.Before(e.Terms.Began)
	if isWritten && !e.Terms.Dormant {
		if e.Previous.isUnwritten { // The parent's own write is no rollback, even if it retries an earlier template.
			e.object.revision.change = nil
		}
		return goOn()
	}
	// Its problems get a whole grace period once it counts.
	e.object.pods, e.generation.podFailure, e.generation.retry = nil, nil, retryState{}
	e.result.Hidden, e.result.isUnwritten, e.isOtherRevision = true, true, true
	return inProgress(reason.OtherRevision, "its parent has not written it yet"), true
}

// excuseReplaced handles a child that a later commit has changed or pruned. The child's state is no longer about the
// wanted commit, so it cannot fail the wait, and its readiness is only an assumption. This does not apply to a nested
// deployer that follows the same source, since that reports its own commit.
func (e *evaluation) excuseReplaced() (status.Verdict, bool) {
	terms, s, state := &e.Terms, e.snapshot, &e.object.revision
	if terms.OvertakenAt.IsZero() || s != nil && !e.wantedCommits().IsZero() {
		return goOn()
	}
	isGone := s == nil || s.deleting
	// The server's times are whole seconds, so a change within the same second is known only by when it was seen.
	if !isGone && !state.specWritten.After(terms.AppliedBy) && !state.specChangedAt.After(terms.OvertakenAt) {
		return goOn()
	}
	return e.replaced(isGone)
}

// rememberPass keeps a child's ready verdict for the case that a later commit replaces the child.
func (e *evaluation) rememberPass(verdict status.Verdict) {
	if !e.isChild() || e.isOtherRevision || verdict.Status == status.Unknown {
		return
	}
	state := &e.object.revision
	state.passed = nil
	if verdict.Status == status.Current && (e.object.seenPending || e.Source.SyncedSince(e.Terms.Since)) {
		state.passed = &pass{state.specWritten, e.result.Warnings}
	}
}

func (e *evaluation) replaced(isGone bool) (status.Verdict, bool) {
	e.isOtherRevision = true
	passed := e.object.revision.passed
	switch {
	// If the parent's watch was behind, the child may have been seen ready only with the later commit's spec.
	case passed != nil && (e.Terms.OvertakenAt.IsZero() || !passed.specWritten.After(e.Terms.AppliedBy)):
		e.result.Warnings = slices.Clone(passed.warnings)
		return current(reason.Ready, "it was ready before a later commit replaced it"), true
	case isGone && (e.Spec.SkipIfAbsent != "" || isJob(e.ID.GroupKind)):
		return goOn()
	case isGone:
		e.warn(warning.Overtaken, "a later commit has removed it, so it is assumed to have been ready")
		return current(reason.Deleted, "removed"), true
	default:
		e.warn(warning.Overtaken, "a later commit replaced it before it was seen ready, "+
			"so the wanted commit is assumed to be as good")
		return goOn()
	}
}

// limitFailure takes back a failure that may be another revision's.
func (e *evaluation) limitFailure(verdict status.Verdict) status.Verdict {
	switch {
	case e.isOtherRevision && verdict.Status != status.Current && verdict.Status != status.Unknown:
		e.rarelyHeals = false
		if verdict.Status == status.Failed || e.object.pods.problem().IsFault() {
			return pending(verdict, reason.OtherRevision, "that is not the wanted commit's doing")
		}
	case verdict.Status == status.Failed && e.isChild() && e.Phase != Ending && !e.Source.SyncedSince(e.Terms.Since):
		e.needs.SyncSince = workload.Latest(e.needs.SyncSince, e.Terms.Since)
		return pending(verdict, verdict.Reason, "")
	}
	return verdict
}
