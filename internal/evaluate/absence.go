package evaluate

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// isReadable reports whether what has been read can still be used. A watch's data outlasts a brief fault. A poll's data
// does not, since a poll that fails has missed a whole interval.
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

// unreadable gives the verdict on an object that has not been read, or whose data can no longer be used.
func (e *evaluation) unreadable(source Access) status.Verdict {
	e.generation.ready.stability = stabilityState{}
	forbidden := source.State == Forbidden && source.Persistent
	switch {
	case e.isChild() && e.isRefused(source):
		e.result.Hidden = true // Its parent's own status decides.
		if !e.Policy.onlyExists(e.Spec.Kind.GVK) {
			e.result.refused = source.Subject
		}
		return e.unknown(source.Err)
	case forbidden && e.Policy.MayAssumeExistence(e.Spec):
		return e.assume(current(reason.Exists, "not checked"), warning.AssumedToExist,
			"not allowed to read "+source.Subject+", so it is assumed to exist")
	case forbidden || source.State == Failing:
		return e.unknown(source.Err)
	default:
		return notRead()
	}
}

// MayAssumeExistence reports whether a target may pass without being read, because a read would show only that it
// exists.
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
	return p.onlyExists(spec.ID.GroupKind.WithVersion(spec.Kind.GVK.Version))
}

// onlyExists tells that an object of the kind is ready as soon as it is there.
func (p *Policy) onlyExists(kind schema.GroupVersionKind) bool {
	if isCustom(kind.GroupKind()) {
		return p.isPlainData(kind)
	}
	return kinds.OnlyExists(kind.GroupKind()) && !p.Rules.HasUserRule(kind.GroupKind())
}

func (e *evaluation) absent() status.Verdict {
	verdict := e.findRemovedJob(e.notFound("not found"))
	switch {
	case verdict.Status != status.NotFound || e.result.Hidden:
	case e.Spec.SkipIfAbsent != "":
		return e.skip(verdict, e.Spec.SkipIfAbsent)
	case e.Policy.IgnoreNotFound:
		verdict.Status, verdict.Message = status.Current, verdict.Message+", which is ignored"
	}
	return verdict
}

// notFound names the namespace and the context in which the object was looked for, so that a typo shows.
func (e *evaluation) notFound(message string) status.Verdict {
	if e.Source.KindMissing {
		message = fmt.Sprintf("the kind %s is not served, so its CRD may be missing", e.ID.GroupKind)
	} else if e.ID.Namespace != "" {
		message += fmt.Sprintf(" in namespace %q", e.ID.Namespace)
	}
	if e.Policy.ContextName != "" && e.ID.Context == "" {
		message += fmt.Sprintf(" (context %q)", e.Policy.ContextName)
	}
	return status.Verdict{Status: status.NotFound, Reason: reason.NotFound, Message: message, Basis: status.BasisRule}
}
