package evaluate

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// addRelease adds to the snapshot what the object shows of Flux or Argo CD: its release, its artifact or its applier.
func (p *Policy) addRelease(s *Snapshot, object Object) {
	if !s.revision.isWanted() {
		if applier := parent.ApplierOf(object); applier.Name != "" {
			s.applier = &applier
		}
	}
	loose, isLoose := object.(*unstructured.Unstructured)
	if !isLoose {
		return
	}
	s.release, s.artifact, s.syncWindows = parent.Read(loose), parent.ReadArtifact(loose), parent.ReadSyncWindows(loose)
	if s.release == nil {
		return
	}
	// For an Application, Stale means that Argo CD has not compared the new spec. Flux's objects are Stale after any
	// failure, so there it does not mean that.
	isOldSpec := s.ID.GroupKind == parent.Application && s.verdict.Reason == reason.Stale
	if isOldSpec || s.verdict.Status == status.Unknown {
		s.release.Stage, s.release.LastSync, s.release.Obstacle = parent.Preparing, nil, ""
	}
	s.release.Locate(s.ID.Context, p.DestinationContext)
}

// ReduceRelease makes the snapshot of a Helm release, also of an absent one. Its generation is the wanted revision.
func ReduceRelease(spec *Spec, id target.ID, records *helm.Release, similar string, skew workload.Skew) *Snapshot {
	release := parent.OfHelm(id, records, spec.Goal, similar)
	release.Locate(id.Context, nil)
	began := skew.Local(release.Began)
	return &Snapshot{
		ID: id, Generation: int64(records.Wanted), specVersion: uint64(records.Wanted),
		ResourceVersion: records.Version,
		Discarded:       !spec.Goal.Delete() && (records.Ours == nil || records.Removed || records.Ours.Status.IsRemoval()),
		release:         release, verdict: *release.Verdict, skew: skew, created: began, written: began,
	}
}

// judgeDeployer puts what a parent says of its release in place of what its status alone suggests.
func (e *evaluation) judgeDeployer(verdict status.Verdict) status.Verdict {
	release := e.release
	if release == nil || verdict.Status == status.Terminating {
		return verdict
	}
	e.needs.Notices = append(e.needs.Notices, release.Notices...)
	for _, w := range release.Warnings {
		if w.Code != warning.MoreMayCome || len(e.object.commit.reached) > 0 {
			e.warn(w.Code, w.Message)
		}
	}
	if e.ID.IsHelmRelease() {
		return verdict
	}

	e.noticeDescendant()
	isOvertaken := release != e.snapshot.release
	switch {
	case isOvertaken:
		verdict = e.judgeOvertaken()
	case release.Verdict != nil && (e.Spec.wantsOnlyReady() || release.Verdict.Reason == reason.Stale):
		verdict = *release.Verdict
	case release.Unsettled != "" && verdict.Status == status.Current:
		verdict = inProgress(reason.NotReady, text.Join(release.Unsettled, release.Problem.Message))
	case release.Suspended && release.WasReady && e.isChild():
		e.warn(warning.Suspended, "it is suspended, so it is judged as it stands")
		verdict = current(reason.Ready, "suspended, and ready when it last ran")
	case verdict.Reason == reason.Stale && e.ID.GroupKind == parent.Application:
		verdict.Message = text.Clauses("Argo CD has not compared its new spec yet", verdict.Message)
	case verdict.Reason == reason.Stale && !strings.Contains(verdict.Message, release.Problem.Message):
		// Flux's status counts as stale until it succeeds, which would hide why it does not.
		verdict.Message = text.Clauses(verdict.Message, release.Problem.Message)
	}

	state := &e.generation.retry
	state.hookReran = (state.hookReran || release.Problem.HookRerunning) && release.Partial
	isLasting := release.Problem.Lasting || release.Problem.HookFailed && state.hookReran
	switch {
	case verdict.Status != status.InProgress:
	case isLasting && e.isOurProblem(release.Problem):
		verdict = e.retrying(release.Problem)
	case e.Later:
		verdict.Message = text.Clauses(verdict.Message, "its step of the progressive sync has not begun")
	case !isOvertaken:
		verdict.Message = text.Clauses(verdict.Message, release.Obstacle, e.syncWindows())
	}
	verdict.Message = text.Brief(parent.Short(verdict.Message))
	return verdict
}

// isOurProblem reports whether the wanted commit has caused a deployer's error. If the user named no commit, the commit
// that caused the error may be about to be replaced, so the error does not count.
func (e *evaluation) isOurProblem(problem parent.Problem) bool {
	if len(e.object.commit.reached) > 0 {
		return problem.Since.IsZero()
	}
	// A nested deployer with a source of its own is changed by the commit only through its spec.
	s := e.snapshot
	isChanged := len(e.Terms.Commits) > 0 && s.applied.After(e.Start.Add(-e.Policy.Grace))
	isAboutSpec := s.verdict.Reason != reason.Stale && !problem.Since.IsZero() &&
		!s.skew.Local(problem.Since).Before(s.applied)
	return isChanged && (isAboutSpec || problem.Since.IsZero() && e.release.Stage == parent.Applied)
}

// retrying is the verdict on an error that the deployer will meet again on every retry.
func (e *evaluation) retrying(problem parent.Problem) status.Verdict {
	return inProgress(reason.Retrying, text.Brief(parent.Short(problem.Message)))
}

// judgeOvertaken gives a deployer's own verdict on the wanted commit, once its status is about a later one.
func (e *evaluation) judgeOvertaken() status.Verdict {
	state, ours, later := e.object.commit, e.release, e.snapshot
	moved := "it has since moved on to " + cmp.Or(later.release.Revision.Name, "another commit")
	verdict := state.applied.verdict
	isLeftToChildren := e.Policy.Children && !ours.IsElsewhere() && len(ours.Children) > 0
	switch {
	case ours == later.release.LastSync && (ours.Partial || !state.wasReady), verdict.Status == status.Failed:
	case state.wasReady, isLeftToChildren && ours.Stage == parent.Applied && !ours.Partial:
		verdict = current(reason.Ready, ours.Revision.Name+" was applied")
	case later.verdict.Status == status.Current:
		e.warn(warning.Overtaken, "a later commit replaced the wanted one before that was seen ready, "+
			"so the wanted commit is assumed to be as good")
		verdict = current(reason.Ready, ours.Revision.Name+" was applied")
	default:
		verdict = inProgress(reason.NotReady, later.verdict.Message)
	}
	verdict.Message = text.Clauses(verdict.Message, moved)
	return verdict
}

// noticeDescendant names the commit that --or-later took for the wanted one, whatever the verdict turns out to be.
func (e *evaluation) noticeDescendant() {
	reached, wanted := e.object.commit.reached, parent.Wanted{AnyOf: e.Spec.Revisions}
	if wanted.IsZero() || wanted.Match(reached, parent.SameCommit) != nil {
		return
	}
	for commit := range strings.SplitSeq(strings.Join(e.Spec.Revisions, ","), ",") {
		for _, hashes := range reached {
			if !parent.SameCommit(commit, hashes[0]) && e.standsFor(commit, hashes[0]) {
				notice := fmt.Sprintf("%s is judged at commit %s, a descendant of %s", e.ID, hashes[0], commit)
				e.needs.Notices = append(e.needs.Notices, parent.Short(notice))
			}
		}
	}
}

// syncWindows is for an Application that should have begun to sync. Its status does not tell of a window that is shut.
func (e *evaluation) syncWindows() string {
	if !e.release.AwaitsSync {
		return ""
	}
	project, _ := e.lookUp(e.release.Project, Unstructured, true)
	if project == nil || project.syncWindows == "" {
		return ""
	}
	return "a sync window of " + PathText(project.ID) + " may be holding it: " + project.syncWindows
}

// explainByApplier adds the deployer's error to the verdict on an object that does not match its manifest yet.
func (e *evaluation) explainByApplier(verdict status.Verdict) status.Verdict {
	if e.snapshot.applier == nil || verdict.Status != status.InProgress {
		return verdict
	}
	applier, _ := e.lookUp(*e.snapshot.applier, Unstructured, true)
	if applier == nil || applier.release == nil {
		return verdict
	}
	trouble := applier.release.Problem.Message
	if applier.verdict.Status == status.Failed {
		trouble = applier.verdict.Message
	}
	if applier.release.Suspended {
		trouble = "it is suspended"
	}
	if trouble != "" {
		told := text.Join(PathText(applier.ID)+" applies it", parent.Short(trouble))
		verdict.Message = text.Brief(text.Clauses(verdict.Message, told))
	}
	return verdict
}
