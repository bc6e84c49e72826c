package resolver

import (
	"cmp"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// noteDeletion tells whether the named object is gone. Another under its name proves that too.
func (e *entry) noteDeletion(seen *observation) bool {
	if uid := e.ref().UID; seen != nil && (e.life.gone || uid != "" && uid != seen.uid) {
		e.life.successor = seen
	}
	if seen == nil || e.life.successor != nil {
		e.seen, e.life.gone = nil, true
	}
	return e.life.gone
}

// deletion judges under the goal delete: first the object must go, and then its pods.
func (j *judge) deletion() status.Verdict {
	if j.seen == nil && j.life.last == nil && j.want.SkipIfAbsent != "" {
		j.hidden = true
		return j.notFound("not found")
	}
	remains, access := j.remains()
	if j.seen != nil {
		verdict := j.seen.verdict
		if remains.Len() > 0 && verdict.Status == status.Terminating {
			verdict.Message = joinClauses(verdict.Message, remains.Describe("pod"))
		}
		return verdict
	}
	verdict := current(reason.Deleted, "deleted")
	if j.life.successor != nil {
		verdict.Message = "deleted; another object has taken its name"
	}
	switch {
	case access.state != live:
		return j.withUnseenPods(verdict, access, "its pods")
	case remains.Len() > 0:
		verdict = pending(verdict, reason.PodsLeft, remains.Describe("pod"))
		verdict.Status = status.Terminating
	default:
		j.life.final = &verdict
	}
	return verdict
}

// remains gives the pods that the object controls or controlled.
func (j *judge) remains() (*diagnose.PodSet, access) {
	descriptor, custom := workload.Describe(j.id.GroupKind), j.scalesPods()
	if custom {
		descriptor = workload.DescribeCustom()
	}
	if descriptor == nil || len(descriptor.ReadsOnDelete) == 0 {
		return nil, access{state: live}
	}
	var podLabels map[string]string
	if last := j.life.last; last != nil && last.workload != nil {
		podLabels = last.workload.Labels
	}
	deleted := workload.Deleted{Ref: j.ref(), Successor: cmp.Or(j.life.successor, &observation{}).uid, Since: j.loop.start}
	if custom {
		// The selector would also match the pods of a replacement.
		if scale := j.scale(); scale != nil && j.life.successor == nil {
			deleted.Selector = scale.selector
		}
	}
	for _, key := range deleted.Keys() {
		j.subscribe(j.scope(), key)
	}
	access := j.followReads(descriptor.ReadsOnDelete, podLabels)
	if access.state != live {
		return nil, access
	}
	return j.life.remaining.Update(&j.scope().Store, deleted), access
}
