package status

import (
	"encoding/json"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// autoscalerConditions is where autoscaling/v1, which has no such field, keeps the conditions.
const autoscalerConditions = "autoscaling.alpha.kubernetes.io/conditions"

// autoscaler never waits: metrics come minutes after the pods, or not at all.
func autoscaler(a *autoscalingv2.HorizontalPodAutoscaler, _ Options) Verdict {
	verdict := exists("exists")
	if kinds.IsBehind(ptr.Deref(a.Status.ObservedGeneration, 0), a.Generation) {
		return verdict
	}
	conditions := a.Status.Conditions
	if len(conditions) == 0 {
		var annotated []autoscalingv2.HorizontalPodAutoscalerCondition
		if json.Unmarshal([]byte(a.Annotations[autoscalerConditions]), &annotated) == nil {
			conditions = annotated
		}
	}
	for _, c := range conditions {
		needed := c.Type == autoscalingv2.AbleToScale || c.Type == autoscalingv2.ScalingActive
		// ScalingDisabled is the normal state of a workload that was scaled to zero.
		if needed && c.Status == corev1.ConditionFalse && c.Reason != "ScalingDisabled" {
			verdict.Warning = text.Join("not scaling", c.Message)
			break
		}
	}
	return verdict
}

// disruptionBudget does not ask for healthy pods, which are their workload's business.
func disruptionBudget(b *policyv1.PodDisruptionBudget, _ Options) Verdict {
	if !unobserved(b.Status.ObservedGeneration, b.Generation) {
		return current(reason.Ready, "seen by its controller")
	}
	verdict := stale(b.Generation)
	// A controller that cannot work out the budget never raises the generation.
	c := kinds.FindCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition)
	if c.Reason == policyv1.SyncFailedReason {
		verdict.Message = text.Join("its controller cannot work out the budget", c.Message)
	}
	return verdict
}
