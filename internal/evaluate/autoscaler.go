package evaluate

import (
	"encoding/json"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

// autoscalerFacts is what a HorizontalPodAutoscaler means for its workload.
type autoscalerFacts struct {
	workload target.ID
	minimum  int32
	// hasReported tells that a controller has written its conditions.
	hasReported bool
	// cannotScale is AbleToScale=False. Missing metrics do not keep it from raising a workload to its minimum.
	cannotScale bool
}

func newAutoscalerFacts(id target.ID, object Object) *autoscalerFacts {
	var hpa autoscalingv2.HorizontalPodAutoscaler
	switch typed := asTyped(object).(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		hpa = *typed
	case *autoscalingv1.HorizontalPodAutoscaler:
		hpa.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference(typed.Spec.ScaleTargetRef)
		hpa.Spec.MinReplicas = typed.Spec.MinReplicas
		// That version keeps the conditions in an annotation. With none there, it has not reported.
		conditions := typed.Annotations["autoscaling.alpha.kubernetes.io/conditions"]
		_ = json.Unmarshal([]byte(conditions), &hpa.Status.Conditions)
	default:
		return nil
	}
	scaled := hpa.Spec.ScaleTargetRef
	kind := kinds.Successor(schema.FromAPIVersionAndKind(scaled.APIVersion, scaled.Kind).GroupKind())
	facts := &autoscalerFacts{
		workload:    target.ID{GroupKind: kind, Namespace: id.Namespace, Name: scaled.Name, Context: id.Context},
		minimum:     ptr.Deref(hpa.Spec.MinReplicas, 1),
		hasReported: len(hpa.Status.Conditions) > 0,
	}
	for _, c := range hpa.Status.Conditions {
		if c.Type == autoscalingv2.AbleToScale && c.Status == corev1.ConditionFalse {
			facts.cannotScale = true
		}
	}
	return facts
}

// awaitAutoscaler holds a workload that an autoscaler among the targets is about to raise to its minimum.
func (e *evaluation) awaitAutoscaler() hold {
	template := e.snapshot.links.template
	// An autoscaler leaves alone a workload at zero.
	if template == nil || template.replicas <= 0 || e.Peers.directory == nil {
		return hold{}
	}
	autoscaler := e.Peers.directory.autoscalers[e.ID]
	if autoscaler == nil || template.replicas >= autoscaler.links.autoscaler.minimum {
		return hold{}
	}
	facts, name := autoscaler.links.autoscaler, PathText(autoscaler.ID)
	awaited := fmt.Sprintf("waiting for %s to scale it to %d", name, facts.minimum)
	waiting := hold{reason: reason.BelowMinimum, message: awaited}
	if facts.hasReported && !facts.cannotScale {
		return waiting
	}

	// An autoscaler's controller runs every 15 seconds by default, and may have last run before the workload existed.
	changed := workload.Latest(e.snapshot.created, autoscaler.written)
	if !autoscaler.statusWritten.After(changed) && e.isWithin(changed, e.Policy.Grace) {
		return waiting
	}
	e.warn(warning.NotScaling, "it is below the minimum of "+name+", which is not scaling")
	return hold{}
}
