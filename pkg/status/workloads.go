package status

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// replicas are the counters that all replicated workloads have.
type replicas struct {
	desired, total, ready, available int32
}

// verdict asks for exactly the desired number of pods, all available.
func (r replicas) verdict(noun string) Verdict {
	switch {
	case r.total < r.desired:
		message := fraction(r.total, r.desired, "pod", "created")
		if r.available < r.total {
			message += fmt.Sprintf(", %d available", r.available)
		}
		return waiting(reason.Creating, message)
	case r.total > r.desired:
		extra := text.Count(r.total-r.desired, "extra pod")
		return waiting(reason.ScalingDown, fmt.Sprintf("scaling down to %d: %s left", r.desired, extra))
	case r.available != r.desired:
		message := fraction(r.available, r.desired, noun, "available")
		if r.ready > r.available {
			message += fmt.Sprintf(", %d ready for less than minReadySeconds", r.ready-r.available)
		}
		return waiting(reason.Unavailable, message)
	case r.desired == 0:
		return current(reason.ScaledToZero, "scaled to zero")
	}
	return current(reason.Available, fraction(r.available, r.desired, "pod", "available"))
}

func deployment(d *appsv1.Deployment, options Options) Verdict {
	if unobserved(d.Status.ObservedGeneration, d.Generation) {
		return stale(d.Generation)
	}
	verdict := deploymentRollout(d)
	switch {
	case d.Spec.Paused && verdict.Status == Current:
		verdict.Warning = "the Deployment is paused: further changes will not roll out"
		return verdict
	case d.Spec.Paused && options.Manifest != nil && options.Manifest.Paused:
		verdict = current(reason.PausedInManifest, "paused: "+verdict.Message)
		verdict.Warning = "the manifest pauses the Deployment, so its rollout was not waited for"
		return verdict
	case d.Spec.Paused:
		// The controller keeps an old deadline condition while paused, whatever the template becomes.
		return waiting(reason.Paused, "paused until kubectl rollout resume: "+verdict.Message)
	case verdict.Status == Current:
		return verdict
	}
	refusal := kinds.FindCondition(d.Status.Conditions, appsv1.DeploymentReplicaFailure)
	verdict.Message = text.Join(verdict.Message, refusal.Trouble())
	progress := kinds.FindCondition(d.Status.Conditions, appsv1.DeploymentProgressing)
	if progress.Reason == reason.ProgressDeadlineExceeded {
		return failed(reason.ProgressDeadlineExceeded, "progress deadline exceeded: "+verdict.Message)
	}
	return verdict
}

// deploymentRollout reads the counters alone. The Available condition is true
// all through a rolling update, on the strength of the old pods.
func deploymentRollout(d *appsv1.Deployment) Verdict {
	s := &d.Status
	pods := replicas{ptr.Deref(d.Spec.Replicas, 1), s.Replicas, s.ReadyReplicas, s.AvailableReplicas}
	old := s.Replicas - s.UpdatedReplicas
	if old == 0 || pods.desired == 0 {
		return pods.verdict("updated pod")
	}
	message := fraction(s.UpdatedReplicas, pods.desired, "pod", "updated")
	if old > 0 {
		message += ", " + text.Count(old, "old pod") + " left"
	}
	return updating(message, s.Replicas-s.AvailableReplicas)
}

// updating is the verdict on a rollout that has yet to update some pods.
func updating(message string, unavailable int32) Verdict {
	if unavailable > 0 {
		message += fmt.Sprintf(", %d not available", unavailable)
	}
	return waiting(reason.Updating, message)
}

func statefulSet(set *appsv1.StatefulSet, _ Options) Verdict {
	s := &set.Status
	if unobserved(s.ObservedGeneration, set.Generation) {
		return stale(set.Generation)
	}
	pods := replicas{ptr.Deref(set.Spec.Replicas, 1), s.Replicas, s.ReadyReplicas, s.AvailableReplicas}
	verdict := pods.verdict("pod")
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return warnOutdated(verdict, pods.desired-s.UpdatedReplicas)
	}
	if pods.total != pods.desired {
		return verdict
	}

	var partition int32
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil {
		partition = max(0, ptr.Deref(update.Partition, 0))
	}
	due := max(0, pods.desired-partition)
	if due > 0 && s.UpdateRevision != "" && s.UpdateRevision == s.CurrentRevision {
		// When a canary is rolled back, the pods below the partition count as
		// updated, and would make up the number while the canary still runs.
		due = pods.desired
	}
	switch {
	case s.UpdatedReplicas < due:
		return updating(fraction(s.UpdatedReplicas, due, "pod", "updated"), pods.total-pods.available)
	case verdict.Status != Current:
		return verdict
	case partition == 0 && s.CurrentRevision != s.UpdateRevision:
		return waiting(reason.Updating, "revision "+s.UpdateRevision+" is not yet the current one")
	case s.UpdatedReplicas < pods.desired:
		verdict.Message += fmt.Sprintf(", %d updated (partition %d)", s.UpdatedReplicas, partition)
	}
	return verdict
}

// daemonSet ignores numberMisscheduled: a pod may stay for good on a node that
// was given a NoSchedule taint.
func daemonSet(set *appsv1.DaemonSet, _ Options) Verdict {
	s := &set.Status
	if unobserved(s.ObservedGeneration, set.Generation) {
		return stale(set.Generation)
	}
	desired := s.DesiredNumberScheduled
	if desired == 0 {
		verdict := current(reason.NoNodes, "no node matches")
		verdict.Warning = "the DaemonSet runs nowhere: check its node selector, affinity and tolerations"
		return verdict
	}
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	if !onDelete && s.UpdatedNumberScheduled < desired {
		return updating(fraction(s.UpdatedNumberScheduled, desired, "pod", "updated"), desired-s.NumberAvailable)
	}
	pods := replicas{desired: desired, total: desired, ready: s.NumberReady, available: min(s.NumberAvailable, desired)}
	return warnOutdated(pods.verdict("pod"), desired-s.UpdatedNumberScheduled)
}

// warnOutdated is for the OnDelete strategy, under which no update ever ends by itself.
func warnOutdated(verdict Verdict, outdated int32) Verdict {
	if verdict.Status == Current && outdated > 0 {
		verdict.Warning = text.Count(outdated, "outdated pod") +
			": with the OnDelete strategy, a pod is updated only when it is deleted"
	}
	return verdict
}

func replicaSet(set *appsv1.ReplicaSet, _ Options) Verdict {
	s := &set.Status
	pods := replicas{ptr.Deref(set.Spec.Replicas, 1), s.Replicas, s.ReadyReplicas, s.AvailableReplicas}
	refusal := kinds.FindCondition(s.Conditions, appsv1.ReplicaSetReplicaFailure)
	return pods.verdictOfSet(s.ObservedGeneration, set.Generation, refusal)
}

func replicationController(rc *corev1.ReplicationController, _ Options) Verdict {
	s := &rc.Status
	pods := replicas{ptr.Deref(rc.Spec.Replicas, 1), s.Replicas, s.ReadyReplicas, s.AvailableReplicas}
	refusal := kinds.FindCondition(s.Conditions, corev1.ReplicationControllerReplicaFailure)
	return pods.verdictOfSet(s.ObservedGeneration, rc.Generation, refusal)
}

// verdictOfSet is for ReplicaSets and ReplicationControllers, which one controller runs.
func (r replicas) verdictOfSet(observed, generation int64, refusal kinds.Condition) Verdict {
	if unobserved(observed, generation) {
		return stale(generation)
	}
	verdict := r.verdict("pod")
	if verdict.Status != Current {
		verdict.Message = text.Join(verdict.Message, refusal.Trouble())
	}
	return verdict
}
