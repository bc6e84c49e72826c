package evaluate

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// toleranceFacts is set for a workload that passes with fewer available pods than it wants.
type toleranceFacts struct{ needed, available, wanted int32 }

// tolerate passes a rollout that has enough available pods of the new revision. The status counts old and new ones
// together, so all that it proves is the available ones less all the old ones.
func (p *Policy) tolerate(s *Snapshot, object Object) {
	least := p.MinAvailable
	if own, isSet := object.GetAnnotations()[marker.MinAvailable]; isSet {
		least, _ = marker.ParseMinAvailable(own) // A manifest's is checked when it is read. Any other asks for all.
	}
	isUnderWay := slices.Contains(
		[]string{reason.Creating, reason.Updating, reason.Unavailable, reason.ProgressDeadlineExceeded}, s.verdict.Reason)
	if least == nil || !isUnderWay {
		return
	}
	var facts toleranceFacts
	var old int32
	switch o := asTyped(object).(type) {
	case *appsv1.Deployment:
		facts.wanted, facts.available = ptr.Deref(o.Spec.Replicas, 1), o.Status.AvailableReplicas
		old = o.Status.Replicas - o.Status.UpdatedReplicas
	case *appsv1.StatefulSet:
		facts.wanted, facts.available = ptr.Deref(o.Spec.Replicas, 1), o.Status.AvailableReplicas
		old = o.Status.Replicas - o.Status.UpdatedReplicas
	case *appsv1.DaemonSet:
		facts.wanted, facts.available = o.Status.DesiredNumberScheduled, o.Status.NumberAvailable
		old = o.Status.CurrentNumberScheduled - o.Status.UpdatedNumberScheduled
	default:
		return
	}
	needed, _ := intstr.GetScaledValueFromIntOrPercent(least, int(facts.wanted), true) // It has been parsed.
	facts.needed = int32(max(min(needed, int(facts.wanted)), 1))
	if facts.available = min(facts.available-max(old, 0), facts.wanted); facts.available >= facts.needed {
		s.tolerance = &facts
		s.verdict = current(reason.Available, fmt.Sprintf("%d of %s available, and %d would do",
			facts.available, text.Count(facts.wanted, "new pod"), facts.needed))
	}
}

// warnOfUnavailable warns of the pods that --min-available has let a workload pass without.
func (e *evaluation) warnOfUnavailable() hold {
	if t := e.snapshot.tolerance; t != nil && t.available < t.wanted {
		message := fmt.Sprintf("%d of its %d pods are not yet new and available", t.wanted-t.available, t.wanted)
		if problem := e.object.pods.problem(); problem.IsFault() {
			message = text.Join(message, problem.String())
		}
		e.warn(warning.MinAvailable, message)
	}
	return hold{}
}

// isTooUnsettled reports whether the given number of unsettled pods is more than --min-available allows, or than zero
// without that flag.
func (e *evaluation) isTooUnsettled(pods int) bool {
	if t := e.snapshot.tolerance; t != nil {
		return pods > 0 && e.pods.owned.Counts().Current-pods < int(t.needed)
	}
	return pods > 0
}
