package evaluate

import (
	"fmt"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// isReadable lets a watch's data stand through a blip. A poll that fails has missed a whole interval.
func isReadable(source Access, read bool) bool {
	switch source.State {
	case Forbidden:
		return read && !source.Persistent
	case Failing:
		return read && !source.Persistent && !source.Polls
	default:
		return read
	}
}

// unreadable gives the verdict when there is nothing to go by.
func (e *evaluation) unreadable(source Access) status.Verdict {
	e.generation.ready.stability = stabilityState{}
	forbidden := source.State == Forbidden && source.Persistent
	switch {
	case source.State == Forbidden && e.Spec.Role != Requested:
		e.result.Hidden = true // The parent's own word decides.
		return e.unknown(source.Err)
	case forbidden && e.Policy.MayAssumeExistence(e.Spec):
		return e.assume(unreadExists, current(reason.Exists, "not checked"), source.Subject)
	case forbidden || source.State == Failing:
		return e.unknown(source.Err)
	default:
		return notRead()
	}
}

// MayAssumeExistence tells whether a target can pass unread: that it exists is all that reading it would tell.
func (p *Policy) MayAssumeExistence(spec *Spec) bool {
	if !p.mayAssume() || p.StatusFunc != nil || p.StatusFuncs[spec.ID.GroupKind] != nil {
		return false
	}
	if spec.Selector != nil || !spec.wantsOnlyReady() {
		return false
	}
	if m := spec.Manifest; m != nil && (m.ServiceAccountToken || len(m.Labels)+len(m.Annotations)+len(m.Images) > 0) {
		return false
	}
	if kind := spec.ID.GroupKind; !isCustom(kind) {
		return kinds.OnlyExists(kind) && !p.Rules.HasUserRule(kind)
	}
	return p.isPlainData(spec.Kind.GVK)
}

func (e *evaluation) absent() status.Verdict {
	verdict := e.findRemovedJob(e.notFound("not found"))
	switch {
	case verdict.Status != status.NotFound:
	case e.Spec.SkipIfAbsent != "":
		e.result.Hidden = true
	case e.Policy.IgnoreNotFound:
		verdict.Status, verdict.Message = status.Current, verdict.Message+", which is ignored"
	}
	return verdict
}

// notFound says where it was looked for, so that a typo shows.
func (e *evaluation) notFound(message string) status.Verdict {
	if e.Source.KindMissing {
		message = fmt.Sprintf("the kind %s is not served, so its CRD may be missing", e.ID.GroupKind)
	} else if e.ID.Namespace != "" {
		message += fmt.Sprintf(" in namespace %q", e.ID.Namespace)
	}
	if e.Policy.ContextName != "" {
		message += fmt.Sprintf(" (context %q)", e.Policy.ContextName)
	}
	return status.Verdict{Status: status.NotFound, Reason: reason.NotFound, Message: message, Basis: status.BasisRule}
}
