package evaluate

import (
	"fmt"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// releaseFacts are those of a Helm release.
type releaseFacts struct {
	*helm.Release
	// similar names another release that may be the one meant.
	similar  string
	children []Child
}

// ReduceRelease makes the snapshot of a Helm release, also of an absent one. Its generation is the wanted revision.
func ReduceRelease(id target.ID, release *helm.Release, similar string, skew workload.Skew) *Snapshot {
	s := &Snapshot{
		ID: id, Generation: int64(release.Wanted), ResourceVersion: release.Version,
		release: &releaseFacts{Release: release, similar: similar},
	}
	if release.Ours != nil {
		s.created = skew.Local(release.Ours.Created)
		s.written, s.release.children = s.created, childrenOfRelease(release)
		s.verdict = helmsWord(s.release)
	}
	return s
}

// judgeRelease is the verdict on a Helm release, for any goal.
func (e *evaluation) judgeRelease() status.Verdict {
	r := e.snapshot.release
	if r.Ours != nil {
		e.needs.Notices = append(e.needs.Notices, r.Ours.Notices...)
	}
	switch {
	case e.Spec.Goal.Delete():
		return e.awaitUninstall(r)
	case e.Spec.Goal.CreateOnly() && (r.Ours != nil || r.IsOvertaken()):
		return current(reason.Exists, fmt.Sprintf("revision %d exists", r.Wanted))
	case r.Ours == nil && r.IsOvertaken():
		return overtaken(r)
	case r.Ours == nil:
		return e.awaitRevision(r)
	}

	verdict := e.snapshot.verdict
	if verdict.Status == status.Current {
		verdict = e.judgeByChildren(verdict, r.children)
	} else {
		verdict = e.judgeByWrittenChildren(verdict, r.children, e.snapshot.created)
	}
	if verdict.Reason == reason.Deploying {
		e.result.Details = append(e.result.Details, unfinishedAdvice(e.ID, r.Ours))
	}
	return e.keepCause(verdict)
}

// helmsWord is what the records alone say of a revision that has been seen.
func helmsWord(r *releaseFacts) status.Verdict {
	ours := r.Ours
	said := ours.String()
	switch {
	case ours.Status == helm.Failed:
		verdict := failed(reason.Failed, text.Join(said, text.Brief(ours.Description)))
		if r.IsOvertaken() {
			verdict.Message = text.Clauses(verdict.Message, overtaken(r).Message)
		}
		return verdict
	case r.IsOvertaken():
		return overtaken(r)
	case ours.Status.IsRemoval():
		return failed(reason.Deleted, said)
	case r.Removed:
		return failed(reason.Deleted, fmt.Sprintf("revision %d is gone from Helm's records", ours.Number))
	case ours.Status != helm.Deployed:
		return inProgress(reason.Deploying, said)
	case ours.RollbackTo > 0:
		return warned(current(reason.Deployed, said),
			fmt.Sprintf("revision %d is a rollback to revision %d", ours.Number, ours.RollbackTo))
	default:
		return current(reason.Deployed, said)
	}
}

func overtaken(r *releaseFacts) status.Verdict {
	if to := r.Newest.RollbackTo; to > 0 {
		return failed(reason.RolledBack,
			fmt.Sprintf("revision %d was superseded by %d, a rollback to %d", r.Wanted, r.Newest.Number, to))
	}
	return failed(reason.Superseded, fmt.Sprintf("revision %d was superseded by %d", r.Wanted, r.Newest.Number))
}

func (e *evaluation) awaitRevision(r *releaseFacts) status.Verdict {
	if r.Wanted > 0 && r.Newest != nil {
		return inProgress(reason.OtherRevision, fmt.Sprintf("not revision %d yet: %s", r.Wanted, r.Newest))
	}
	verdict := e.absent()
	if r.Newest != nil {
		verdict.Message = text.Clauses(verdict.Message, r.Newest.String())
	}
	verdict.Message = text.Clauses(verdict.Message, text.DidYouMean(r.similar))
	return verdict
}

func unfinishedAdvice(id target.ID, ours *helm.Revision) string {
	command := "rollback"
	if ours.Status == helm.PendingInstall {
		command = "uninstall"
	}
	return fmt.Sprintf("if no Helm is running, one was killed, and the release stays locked until: helm %s %s -n %s",
		command, id.Name, id.Namespace)
}

// awaitUninstall waits for the records to go, and then for the objects of the last revision seen.
func (e *evaluation) awaitUninstall(r *releaseFacts) status.Verdict {
	if r.Ours == nil {
		warning := "Helm has no record of it, so its objects were not looked for"
		return warned(current(reason.Deleted, "not installed"), text.Clauses(warning, text.DidYouMean(r.similar)))
	}
	verdict := current(reason.Deleted, "uninstalled")
	if !r.Removed && r.Ours.Status != helm.Uninstalled {
		verdict = inProgress(reason.NotDeleted, r.Ours.String())
	}
	return e.judgeByChildren(verdict, r.children)
}
