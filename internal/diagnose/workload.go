package diagnose

import (
	"hash/fnv"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// Workload is what ties an object to its pods.
type Workload struct {
	Ref
	// Labels are carried by all of its pods.
	Labels map[string]string
	Images []string
	Wanted int32
	// Unprobed tells that being ready proves little: a container has no
	// readiness probe, and there is no minReadySeconds.
	Unprobed bool
	// HasLiveness tells that a container has a liveness probe, whose failures only Events show.
	HasLiveness bool
	// ReadySince is when its conditions say that it became ready, if they can tell.
	ReadySince time.Time
	// Refusal is the message of a ReplicaFailure condition.
	Refusal string
	// DeadlineExceeded is the bare condition, which may be left from an older rollout.
	DeadlineExceeded bool
	HasTTL           bool
	// Pod is set when the workload is a bare pod.
	Pod *Pod

	template uint64
	// revision is a StatefulSet's update revision, a DaemonSet's template generation, or the number of a Deployment's current ReplicaSet.
	revision string
	minReady time.Duration
	// ordered is a StatefulSet that updates its pods one by one, from the ordinal firstUpdated on.
	ordered      bool
	firstUpdated int
	// keepsOld tells that old pods stay on purpose: OnDelete, or a partition.
	keepsOld bool
	// scheduled and available are how many nodes have such a pod of a DaemonSet.
	scheduled, available int32
}

// NewWorkload gives nil for an object that runs no pods.
func NewWorkload(object runtime.Object, skew Skew) *Workload {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return newDeployment(o, skew)
	case *appsv1.StatefulSet:
		w := newWorkload(KindStatefulSet, o, o.Spec.Selector, &o.Spec.Template.Spec, o.Spec.MinReadySeconds)
		w.Wanted, w.revision = ptr.Deref(o.Spec.Replicas, 1), o.Status.UpdateRevision
		onDelete := o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
		partition := ptr.Deref(ptr.Deref(o.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
		w.ordered, w.keepsOld = o.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && !onDelete, onDelete || partition > 0
		w.firstUpdated = int(partition + ptr.Deref(o.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
		return w
	case *appsv1.DaemonSet:
		w := newWorkload(KindDaemonSet, o, o.Spec.Selector, &o.Spec.Template.Spec, o.Spec.MinReadySeconds)
		w.Wanted, w.scheduled, w.available = o.Status.DesiredNumberScheduled, o.Status.CurrentNumberScheduled, o.Status.NumberAvailable
		w.revision = o.Annotations[appsv1.DeprecatedTemplateGeneration]
		w.keepsOld = o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
		return w
	case *appsv1.ReplicaSet:
		w := newWorkload(KindReplicaSet, o, o.Spec.Selector, &o.Spec.Template.Spec, o.Spec.MinReadySeconds)
		w.Wanted, w.Refusal = ptr.Deref(o.Spec.Replicas, 1), refusalOf(o)
		return w
	case *corev1.ReplicationController:
		template := ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{})
		w := newWorkload(KindReplicationController, o, &metav1.LabelSelector{MatchLabels: o.Spec.Selector}, &template.Spec, o.Spec.MinReadySeconds)
		w.Wanted = ptr.Deref(o.Spec.Replicas, 1)
		return w
	case *batchv1.Job:
		w := newWorkload(KindJob, o, o.Spec.Selector, &o.Spec.Template.Spec, 0)
		w.Wanted, w.HasTTL, w.Unprobed = 1, o.Spec.TTLSecondsAfterFinished != nil, false
		return w
	case *corev1.Pod:
		w := newWorkload(KindPod, o, nil, &o.Spec, 0)
		w.Wanted, w.Pod = 1, NewPod(o, skew)
		w.Unprobed = w.Unprobed && !w.Pod.runsOnce()
		return w
	default:
		return nil
	}
}

func newWorkload(kind string, object metav1.Object, selector *metav1.LabelSelector, pod *corev1.PodSpec, minReadySeconds int32) *Workload {
	w := &Workload{Ref: Ref{Key{kind, object.GetName()}, object.GetUID()}, minReady: time.Duration(minReadySeconds) * time.Second}
	if selector != nil {
		w.Labels = selector.MatchLabels
	}
	for i := range pod.InitContainers {
		w.Images = append(w.Images, pod.InitContainers[i].Image)
		w.Unprobed = w.Unprobed || isSidecar(&pod.InitContainers[i]) && pod.InitContainers[i].ReadinessProbe == nil
	}
	for i := range pod.Containers {
		w.Images = append(w.Images, pod.Containers[i].Image)
		w.Unprobed = w.Unprobed || pod.Containers[i].ReadinessProbe == nil
		w.HasLiveness = w.HasLiveness || pod.Containers[i].LivenessProbe != nil
	}
	w.Unprobed = w.Unprobed && minReadySeconds == 0
	return w
}

func newDeployment(deployment *appsv1.Deployment, skew Skew) *Workload {
	spec := &deployment.Spec
	w := newWorkload(KindDeployment, deployment, spec.Selector, &spec.Template.Spec, spec.MinReadySeconds)
	w.Wanted, w.template, w.keepsOld = ptr.Deref(spec.Replicas, 1), hashTemplate(spec.Template), spec.Paused
	if deployment.Status.UpdatedReplicas > 0 { // Until then the annotation may be that of the revision before.
		w.revision = deployment.Annotations[revisionAnnotation]
	}
	var available, progressed time.Time
	for _, condition := range deployment.Status.Conditions {
		switch condition.Type {
		case appsv1.DeploymentAvailable:
			available = skew.Local(condition.LastTransitionTime)
		case appsv1.DeploymentProgressing:
			progressed, w.DeadlineExceeded = skew.Local(condition.LastUpdateTime), condition.Reason == "ProgressDeadlineExceeded"
		case appsv1.DeploymentReplicaFailure: // It may be an old ReplicaSet's; the new one has its own.
		}
	}
	// Available says nothing of crashes if it stays True with every pod down.
	mayAllBeDown := false
	if rolling := spec.Strategy.RollingUpdate; rolling != nil && rolling.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(w.Wanted), false)
		mayAllBeDown = unavailable >= int(w.Wanted)
	}
	if !available.IsZero() && !progressed.IsZero() && !mayAllBeDown {
		w.ReadySince = Latest(available, progressed)
	}
	return w
}

// Latest gives the latest of some times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// hashTemplate identifies a template as the Deployment controller does: by
// everything but the hash label. Revision annotations lag during a Recreate.
func hashTemplate(template corev1.PodTemplateSpec) uint64 {
	if _, labelled := template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; labelled {
		template.Labels = maps.Clone(template.Labels)
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	encoded, _ := template.Marshal() // Generated code that cannot fail; it sorts map keys.
	hash := fnv.New64a()
	_, _ = hash.Write(encoded)
	return hash.Sum64()
}

func refusalOf(set *appsv1.ReplicaSet) string {
	for _, condition := range set.Status.Conditions {
		if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Reason == reasonFailedCreate {
			return Brief(condition.Message)
		}
	}
	return ""
}

// Revision is a ReplicaSet or a ControllerRevision.
type Revision struct {
	Namespace string
	Ref
	Owner Ref

	template uint64
	revision string
	refusal  string
	number   int64
	hash     string
}

// NewReplicaSet reduces a ReplicaSet.
func NewReplicaSet(set *appsv1.ReplicaSet) *Revision {
	return &Revision{
		Namespace: set.Namespace, Ref: Ref{Key{KindReplicaSet, set.Name}, set.UID}, Owner: controllerOf(set),
		template: hashTemplate(set.Spec.Template), revision: set.Annotations[revisionAnnotation], refusal: refusalOf(set),
	}
}

// NewControllerRevision reduces a ControllerRevision.
func NewControllerRevision(revision *appsv1.ControllerRevision) *Revision {
	return &Revision{
		Namespace: revision.Namespace, Ref: Ref{Key{"ControllerRevision", revision.Name}, revision.UID}, Owner: controllerOf(revision),
		number: revision.Revision, hash: revision.Labels[appsv1.DefaultDaemonSetUniqueLabelKey],
	}
}
