package parent

import (
	"fmt"
	"strconv"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// OfHelm describes the wanted revision of a Helm release, for a goal. similar names another release that may be the
// one meant. The verdict is what Helm's records alone say.
func OfHelm(id target.ID, records *helm.Release, wanted *goal.Goal, similar string) *Release {
	r, ours := &Release{}, records.Ours
	if ours != nil {
		r.Revision.Name, r.Began, r.Notices = strconv.Itoa(ours.Number), ours.Created, ours.Notices
		r.Stage, r.Children = Applied, helmChildren(id, records)
	}
	switch {
	case wanted.Delete() && ours == nil:
		r.Verdict = verdictOf(status.Current, reason.Deleted, "not installed")
		r.Warnings = []Warning{{warning.NoRecord,
			text.Clauses("Helm has no record of it, so its objects were not looked for", text.DidYouMean(similar))}}
	case wanted.Delete() && (records.Removed || ours.Status == helm.Uninstalled):
		r.Verdict = verdictOf(status.Current, reason.Deleted, "uninstalled")
	case wanted.Delete():
		r.Verdict = verdictOf(status.InProgress, reason.NotDeleted, ours.String())
	case wanted.CreateOnly() && (ours != nil || records.IsOvertaken()):
		r.Verdict = verdictOf(status.Current, reason.Exists, fmt.Sprintf("revision %d exists", records.Wanted))
	case ours != nil:
		judgeRecord(r, id, records)
	case records.IsOvertaken():
		r.Verdict = overtaken(records)
	case records.Wanted > 0 && records.Newest != nil:
		message := fmt.Sprintf("not revision %d yet: %s", records.Wanted, records.Newest)
		r.Verdict = verdictOf(status.InProgress, reason.OtherRevision, message)
	default:
		r.Verdict = verdictOf(status.NotFound, reason.NotFound, text.DidYouMean(similar))
		if records.Newest != nil {
			r.Verdict.Message = text.Clauses(records.Newest.String(), r.Verdict.Message)
		}
	}
	return r
}

// judgeRecord is for a revision whose record has been seen.
func judgeRecord(r *Release, id target.ID, records *helm.Release) {
	ours := records.Ours
	said := ours.String()
	r.Stage = Applying
	switch {
	case ours.Status == helm.Failed:
		r.Verdict = verdictOf(status.Failed, reason.Failed, text.Join(said, text.Brief(ours.Description)))
		if records.IsOvertaken() {
			r.Verdict.Message = text.Clauses(r.Verdict.Message, overtaken(records).Message)
		}
	case records.IsOvertaken():
		r.Verdict = overtaken(records)
	case ours.Status.IsRemoval():
		r.Verdict = verdictOf(status.Failed, reason.Deleted, said)
	case records.Removed:
		message := fmt.Sprintf("revision %d is gone from Helm's records", ours.Number)
		r.Verdict = verdictOf(status.Failed, reason.Deleted, message)
	case ours.Status != helm.Deployed:
		r.Verdict = verdictOf(status.InProgress, reason.Deploying, said)
		command := "rollback"
		if ours.Status == helm.PendingInstall {
			command = "uninstall"
		}
		r.Advice = fmt.Sprintf("if no Helm is running, one was killed, and the release stays locked until: helm %s %s -n %s",
			command, id.Name, id.Namespace)
	default:
		r.Stage, r.Verdict = Applied, verdictOf(status.Current, reason.Deployed, said)
		if ours.RollbackTo > 0 {
			message := fmt.Sprintf("revision %d is a rollback to revision %d", ours.Number, ours.RollbackTo)
			r.Warnings = []Warning{{warning.Rollback, message}}
		}
	}
}

func overtaken(records *helm.Release) *status.Verdict {
	message := fmt.Sprintf("revision %d was superseded by %d", records.Wanted, records.Newest.Number)
	if to := records.Newest.RollbackTo; to > 0 {
		return verdictOf(status.Failed, reason.RolledBack, fmt.Sprintf("%s, a rollback to %d", message, to))
	}
	return verdictOf(status.Failed, reason.Superseded, message)
}

// helmChildren gives the hooks that ran for the wanted revision, and its objects. Each has its own manifest, so no
// other release or revision shares it.
func helmChildren(id target.ID, records *helm.Release) []Child {
	ours := records.Ours
	isUnfinished := ours.Status.IsPending() || ours.Status == helm.Failed
	run := fmt.Sprint(id, ours.Number)

	var children []Child
	for _, hook := range ours.Hooks {
		matters := !records.IsOvertaken() // A later revision runs its own hooks, under the same names.
		if hook.Failed {
			matters = isUnfinished // Otherwise it has failed in a later run, by helm test.
		}
		if matters {
			children = append(children, Child{Target: hook.Target, Role: Listed, Run: fmt.Sprint(id, hook.Started)})
		}
	}
	if records.IsOvertaken() && !ours.Status.IsRemoval() {
		return children
	}
	for _, object := range ours.Objects {
		if !isUnfinished || !kinds.OnlyExists(object.ID.GroupKind) {
			children = append(children, Child{Target: object, Role: Listed, Run: run})
		}
	}
	return children
}
