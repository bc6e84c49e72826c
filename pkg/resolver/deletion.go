package resolver

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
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
		if len(remains) > 0 && verdict.Status == status.Terminating {
			verdict.Message = joinClauses(verdict.Message, diagnose.Lingering(remains, "pod"))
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
	case len(remains) > 0:
		verdict = pending(verdict, reason.PodsLeft, diagnose.Lingering(remains, "pod"))
		verdict.Status = status.Terminating
	default:
		j.life.final = &verdict
	}
	return verdict
}

// remains gives the pods that the object controls or controlled.
func (j *judge) remains() ([]*diagnose.Pod, access) {
	kind, custom := j.id.GroupKind, j.scalesPods()
	if !custom && !controlsPods(kind) && !isKind(kind, batchv1.GroupName, diagnose.KindCronJob) {
		return nil, access{state: live}
	}
	var podLabels map[string]string
	if last := j.life.last; last != nil && last.workload != nil {
		podLabels = last.workload.Labels
	}
	var selector labels.Selector
	if custom {
		// The selector would also match the pods of a replacement.
		if scale := j.scale(); scale != nil && j.life.successor == nil {
			selector = scale.selector
		}
		j.subscribe(j.scope(), anyPod)
	}
	access := j.followLabelled(sidePods, podLabels)
	if custom || kind.Kind == diagnose.KindDeployment {
		// Without ReplicaSets, their names in the pods' owner references still tell.
		if sets := j.followLabelled(sideReplicaSets, podLabels); sets.state == opening {
			access = access.and(sets)
		}
	}
	if access.state != live {
		return nil, access
	}
	return j.scope().Remains(j.ref(), cmp.Or(j.life.successor, &observation{}).uid, selector), access
}
