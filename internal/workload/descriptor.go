package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Traits are the ways in which the kinds differ.
type Traits struct {
	// IsPod tells that the object is its own only pod.
	IsPod bool
	// ControlsPods tells that the object creates pods from a template of its own.
	ControlsPods bool
	// RollsOut tells that it keeps pods running, and may have old ones to drain.
	RollsOut bool
	// RunsToEnd tells that it is done when its pods have ended, and decides for itself when they have failed too often.
	RunsToEnd bool
	// OnEveryNode tells that it wants one pod on each node.
	OnEveryNode bool
	// HasRevisions tells that some of its pods may be of an older revision.
	HasRevisions bool
	// ExplainsOnly tells that the revision of its pods is not known, so that their problems never end a wait.
	ExplainsOnly bool
	// ProbesInPods tells that there is no template, so that only the pods show which probes they have.
	ProbesInPods bool
}

// Read is a resource that is read for a workload.
type Read struct {
	Resource Resource
	// Optional tells that the pods can be judged without it, if less well.
	Optional bool
}

// Descriptor is all that is particular to one kind that runs pods. It must not be changed.
type Descriptor struct {
	Traits
	// Reads are for readiness, and ReadsOnDelete for the pods that outlive the object.
	Reads, ReadsOnDelete []Read

	reduce func(runtime.Object, Skew) *Workload
	pods   func(*Store, *Workload) selection
}

var descriptors = map[schema.GroupKind]*Descriptor{
	{Group: appsv1.GroupName, Kind: kindDeployment}: {
		Traits: Traits{ControlsPods: true, RollsOut: true, HasRevisions: true},
		Reads:  podsAnd(Read{Resource: ReplicaSets}),
		// If ReplicaSets cannot be read, their names in the pods' owner references still lead to the Deployment.
		ReadsOnDelete: []Read{{Resource: Pods}, {ReplicaSets, true}},
		reduce:        reducer(newDeployment), pods: deploymentPods,
	},
	{Group: appsv1.GroupName, Kind: kindStatefulSet}: {
		Traits: Traits{ControlsPods: true, RollsOut: true, HasRevisions: true},
		Reads:  podsAnd(), ReadsOnDelete: []Read{{Resource: Pods}},
		reduce: reducer(newStatefulSet), pods: statefulSetPods,
	},
	{Group: appsv1.GroupName, Kind: kindDaemonSet}: {
		Traits: Traits{ControlsPods: true, RollsOut: true, HasRevisions: true, OnEveryNode: true},
		// Without ControllerRevisions the revision is known all the same, except after a rollback.
		Reads: podsAnd(Read{ControllerRevisions, true}, Read{Nodes, true}), ReadsOnDelete: []Read{{Resource: Pods}},
		reduce: reducer(newDaemonSet), pods: daemonSetPods,
	},
	{Group: appsv1.GroupName, Kind: kindReplicaSet}: {
		Traits: Traits{ControlsPods: true, RollsOut: true},
		Reads:  podsAnd(), ReadsOnDelete: []Read{{Resource: Pods}},
		reduce: reducer(newReplicaSetWorkload), pods: controlledPods,
	},
	{Kind: kindReplicationController}: {
		Traits: Traits{ControlsPods: true, RollsOut: true},
		Reads:  podsAnd(), ReadsOnDelete: []Read{{Resource: Pods}},
		reduce: reducer(newReplicationController), pods: controlledPods,
	},
	{Group: batchv1.GroupName, Kind: kindJob}: {
		Traits: Traits{ControlsPods: true, RunsToEnd: true},
		Reads:  podsAnd(), ReadsOnDelete: []Read{{Resource: Pods}},
		reduce: reducer(newJobWorkload), pods: controlledPods,
	},
	// A CronJob is ready whatever its pods do.
	{Group: batchv1.GroupName, Kind: kindCronJob}: {
		ReadsOnDelete: []Read{{Resource: Pods}, {Jobs, true}},
	},
	{Kind: kindPod}: {
		Traits: Traits{IsPod: true},
		Reads:  []Read{{Events, true}, {Claims, true}},
		reduce: reducer(newBarePod), pods: barePod,
	},
}

// podsAnd gives the reads that every kind with pods needs, followed by more.
func podsAnd(more ...Read) []Read {
	return append([]Read{{Resource: Pods}, {Events, true}, {Claims, true}}, more...)
}

func reducer[T any](convert func(*T, Skew) *Workload) func(runtime.Object, Skew) *Workload {
	return func(object runtime.Object, skew Skew) *Workload {
		if typed := typedAs[T](object); typed != nil {
			return convert(typed, skew)
		}
		return nil
	}
}

// Describe gives the Descriptor of a built-in kind that runs pods, and nil for any other kind.
func Describe(kind schema.GroupKind) *Descriptor { return descriptors[kind] }

// Reduce takes a typed or an unstructured object of the kind. It gives nil if the object is malformed, or if pods have
// no bearing on whether it is ready.
func (d *Descriptor) Reduce(object runtime.Object, skew Skew) *Workload {
	if d.reduce == nil {
		return nil
	}
	w := d.reduce(object, skew)
	if w != nil {
		w.Descriptor = d
	}
	return w
}
