package workload

import (
	"hash/fnv"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
)

// This file reduces each built-in kind to a Workload.

const revisionAnnotation = "deployment.kubernetes.io/revision"

func newWorkload(ref Ref, selector *metav1.LabelSelector, pod *corev1.PodSpec, minReadySeconds int32) *Workload {
	w := &Workload{Ref: ref, Wanted: 1, MinReady: time.Duration(minReadySeconds) * time.Second}
	if selector != nil {
		w.Labels = selector.MatchLabels
	}
	for i := range pod.InitContainers {
		container := &pod.InitContainers[i]
		w.Images = append(w.Images, container.Image)
		if isSidecar(container) {
			w.noteProbes(container)
		}
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		w.Images = append(w.Images, container.Image)
		w.noteProbes(container)
	}
	for i := range pod.Volumes {
		if image := pod.Volumes[i].Image; image != nil {
			w.Images = append(w.Images, image.Reference)
		}
	}
	w.Unprobed = w.Unprobed && minReadySeconds == 0
	return w
}

func (w *Workload) noteProbes(container *corev1.Container) {
	w.Unprobed = w.Unprobed || container.ReadinessProbe == nil
	w.HasLiveness = w.HasLiveness || container.LivenessProbe != nil
}

func newDeployment(deployment *appsv1.Deployment, skew Skew) *Workload {
	spec := &deployment.Spec
	w := newWorkload(refOf(kindDeployment, deployment), spec.Selector, &spec.Template.Spec, spec.MinReadySeconds)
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
			progressed = skew.Local(condition.LastUpdateTime)
			w.DeadlineExceeded = condition.Reason == "ProgressDeadlineExceeded"
		case appsv1.DeploymentReplicaFailure: // It may be about an old ReplicaSet, so the new one's is read instead.
		}
	}
	// If maxUnavailable lets every pod be down, Available stays True through crashes, and its time proves nothing.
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

func newStatefulSet(set *appsv1.StatefulSet, _ Skew) *Workload {
	spec := &set.Spec
	w := newWorkload(refOf(kindStatefulSet, set), spec.Selector, &spec.Template.Spec, spec.MinReadySeconds)
	w.Wanted, w.revision = ptr.Deref(spec.Replicas, 1), set.Status.UpdateRevision
	var partition int32
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		partition = ptr.Deref(rolling.Partition, 0)
	}
	onDelete := spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	w.ordered = spec.PodManagementPolicy != appsv1.ParallelPodManagement && !onDelete
	w.keepsOld = onDelete || partition > 0
	w.firstUpdated = int(partition + ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	return w
}

func newDaemonSet(set *appsv1.DaemonSet, _ Skew) *Workload {
	spec, status := &set.Spec, &set.Status
	w := newWorkload(refOf(kindDaemonSet, set), spec.Selector, &spec.Template.Spec, spec.MinReadySeconds)
	w.Wanted = status.DesiredNumberScheduled
	w.Scheduled, w.Available = status.CurrentNumberScheduled, status.NumberAvailable
	w.revision = set.Annotations[appsv1.DeprecatedTemplateGeneration]
	w.keepsOld = spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	return w
}

func newReplicaSetWorkload(set *appsv1.ReplicaSet, _ Skew) *Workload {
	spec := &set.Spec
	w := newWorkload(refOf(kindReplicaSet, set), spec.Selector, &spec.Template.Spec, spec.MinReadySeconds)
	w.Wanted, w.refusal = ptr.Deref(spec.Replicas, 1), refusalIn(set.Status.Conditions)
	return w
}

func newReplicationController(controller *corev1.ReplicationController, _ Skew) *Workload {
	spec := &controller.Spec
	template := ptr.Deref(spec.Template, corev1.PodTemplateSpec{})
	selector := &metav1.LabelSelector{MatchLabels: spec.Selector}
	w := newWorkload(refOf(kindReplicationController, controller), selector, &template.Spec, spec.MinReadySeconds)
	w.Wanted, w.refusal = ptr.Deref(spec.Replicas, 1), refusalIn(controller.Status.Conditions)
	return w
}

func newJobWorkload(job *batchv1.Job, _ Skew) *Workload {
	w := newWorkload(refOf(kindJob, job), job.Spec.Selector, &job.Spec.Template.Spec, 0)
	w.Unprobed = false
	w.HasTTL = job.Spec.TTLSecondsAfterFinished != nil
	// A policy may ignore the failure, or let the Job succeed without that pod.
	hasPolicy := job.Spec.PodFailurePolicy != nil || job.Spec.SuccessPolicy != nil
	if limit := job.Spec.BackoffLimit; limit != nil && !hasPolicy {
		w.LastAttempt = job.Status.Failed >= *limit
	}
	w.Finished = kinds.FindCondition(job.Status.Conditions, batchv1.JobComplete).IsTrue() ||
		kinds.FindCondition(job.Status.Conditions, batchv1.JobFailed).IsTrue()
	return w
}

func newBarePod(pod *corev1.Pod, skew Skew) *Workload {
	w := newWorkload(refOf(kindPod, pod), nil, &pod.Spec, 0)
	w.Pod, w.LastAttempt = NewPod(pod, skew), true
	w.Unprobed = w.Unprobed && !w.Pod.RunsOnce()
	for _, claim := range w.Pod.Claims {
		w.dependsOn = append(w.dependsOn, Key{kindClaim, claim})
	}
	return w
}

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

// refusalIn gives the reason why a controller may not create pods, or "". Both kinds name the condition alike.
func refusalIn[C appsv1.ReplicaSetCondition | corev1.ReplicationControllerCondition](conditions []C) string {
	if c := kinds.FindCondition(conditions, appsv1.ReplicaSetReplicaFailure); c.Reason == "FailedCreate" {
		return text.Brief(c.Message)
	}
	return ""
}
