package parent

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// The kinds that are looked through for what an operator's resource owns.
var (
	// WorkloadKinds must be rolled out before their owner is ready.
	WorkloadKinds = []schema.GroupKind{
		{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	}
	// JobKind only explains its owner, since a Job may be last night's backup.
	JobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	// PodKinds lead to the pods that are beneath no workload.
	PodKinds = []schema.GroupKind{replicaSetKind, podKind}

	replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	podKind        = schema.GroupKind{Kind: "Pod"}
)

// MayOwn tells whether the children of a kind are found by their owner references. Flux's sources only fetch.
func MayOwn(kind schema.GroupKind) bool {
	return !kinds.IsBuiltInGroup(kind.Group) && !ListsChildren(kind) && kind.Group != sourceGroup
}

// Operator is an operator's resource, whose children are what it owns, directly or through other resources.
type Operator struct {
	SpecWritten time.Time
	// HasActed tells that the status is about the present spec, and IsReady that it is ready.
	HasActed, IsReady bool
	// PodLabels are carried by the pods that the kind's rule names, and by the workloads above those pods.
	PodLabels map[string]string
}

// Children picks the children among the descendants.
func (o Operator) Children(descendants []*Object) (children []Child) {
	for _, object := range descendants {
		// Until the operator acts, an object that has not changed since is the old release, which this one may repair.
		if object.Verdict == nil || object.Deleting || !o.HasActed && !o.HasChanged(object) {
			continue
		}
		if role, isChild := o.roleOf(object, descendants); isChild {
			children = append(children, Child{Target: target.Target{ID: object.ID}, Role: role})
		}
	}
	return children
}

// HasChanged tells that a descendant's spec was written after the resource's own.
func (o Operator) HasChanged(object *Object) bool {
	return object.Verdict != nil && !object.SpecWritten.IsZero() && !object.SpecWritten.Before(o.SpecWritten)
}

func (o Operator) roleOf(object *Object, others []*Object) (role Role, isChild bool) {
	isWorkload := slices.Contains(WorkloadKinds, object.ID.GroupKind)
	isOld := object.Created.Before(o.SpecWritten)
	switch {
	case isWorkload && len(o.PodLabels) > 0 && labels.SelectorFromValidatedSet(o.PodLabels).Matches(object.Labels):
		return Explaining, false // It may be of an old revision. The rule tells which of its pods count.
	case isWorkload && object.Verdict.Reason != reason.Paused:
		return Owned, true
	case object.Verdict.Status == status.Current:
		return Explaining, false
	case object.ID.GroupKind == JobKind && !isOld && (!o.IsReady || object.Verdict.Status == status.InProgress):
		return Migration, true
	case o.IsReady:
		return Explaining, false
	}
	// An object from before the change explains nothing once it has failed, or a newer one of its kind has come, as
	// with Knative's Revisions.
	isOver := object.Verdict.Status == status.Failed || slices.ContainsFunc(others, func(other *Object) bool {
		return other.ID.GroupKind == object.ID.GroupKind && other.Created.After(object.Created)
	})
	return Explaining, !isOld || !isOver
}
