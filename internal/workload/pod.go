package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
)

// Pod is a pod, reduced to what a diagnosis needs.
type Pod struct {
	Namespace string
	Ref
	Owner   Ref
	Labels  map[string]string
	Node    string
	Created time.Time
	Phase   corev1.PodPhase
	// Reason and Message tell why a pod failed as a whole, as in an eviction.
	Reason, Message    string
	Terminating, Ready bool
	ReadySince         time.Time
	// DeletionDue is when a terminating pod's grace period ends.
	DeletionDue   time.Time
	RestartPolicy corev1.RestartPolicy
	// DisruptedAt is when it was marked for eviction or preemption.
	DisruptedAt time.Time
	// RestartingAll tells that a RestartAllContainers rule has matched, and that its containers are being killed.
	RestartingAll bool

	// Scheduler is its schedulerName. SchedulerAnswered tells that there is a PodScheduled condition.
	Scheduler                    string
	Scheduled, SchedulerAnswered bool
	ScheduledAt                  time.Time
	// Unscheduled is the scheduler's message if it has found no node for the pod.
	Unscheduled string

	// Main names the container that does the pod's work, as far as that can be told.
	Main string
	// Gates are the scheduling gates and the readiness gates that are not open.
	Gates      []string
	Claims     []string
	Containers []Container
}

// NewPod reduces a pod.
func NewPod(pod *corev1.Pod, skew Skew) *Pod {
	p := &Pod{
		Namespace: pod.Namespace, Ref: refOf(kindPod, pod), Owner: controllerOf(pod), Labels: pod.Labels,
		Node: nodeOf(pod), Created: skew.Local(pod.CreationTimestamp), Phase: pod.Status.Phase,
		Reason: pod.Status.Reason, Message: text.Brief(pod.Status.Message),
		Terminating: pod.DeletionTimestamp != nil, RestartPolicy: restartPolicyOf(&pod.Spec),
		Scheduler: pod.Spec.SchedulerName, Scheduled: pod.Spec.NodeName != "", Main: mainContainer(pod),
	}
	if p.Terminating {
		p.DeletionDue = skew.Local(*pod.DeletionTimestamp)
	}
	for i := range pod.Status.Conditions {
		p.noteCondition(&pod.Status.Conditions[i], skew)
	}
	p.Gates = closedGates(pod)
	for _, volume := range pod.Spec.Volumes {
		switch {
		case volume.PersistentVolumeClaim != nil:
			p.Claims = append(p.Claims, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			p.Claims = append(p.Claims, pod.Name+"-"+volume.Name)
		}
	}
	for i := range pod.Spec.InitContainers {
		spec := &pod.Spec.InitContainers[i]
		container := newContainer(pod, spec, pod.Status.InitContainerStatuses, skew)
		container.Sidecar = isSidecar(spec)
		container.Init = !container.Sidecar
		p.Containers = append(p.Containers, container)
	}
	for i := range pod.Spec.Containers {
		p.Containers = append(p.Containers,
			newContainer(pod, &pod.Spec.Containers[i], pod.Status.ContainerStatuses, skew))
	}
	return p
}

// restartPolicyOf gives the pod's effective policy, since a container's own policy overrules the pod's.
func restartPolicyOf(spec *corev1.PodSpec) corev1.RestartPolicy {
	switch {
	case !kinds.RunsToEnd(spec):
		return corev1.RestartPolicyAlways
	case spec.RestartPolicy == corev1.RestartPolicyOnFailure:
		return spec.RestartPolicy
	default:
		return corev1.RestartPolicyNever
	}
}

func (p *Pod) noteCondition(condition *corev1.PodCondition, skew Skew) {
	holds, since := condition.Status == corev1.ConditionTrue, skew.Local(condition.LastTransitionTime)
	switch condition.Type {
	case corev1.PodReady:
		p.Ready, p.ReadySince = holds, since
	case corev1.PodScheduled:
		p.SchedulerAnswered = true
		if holds {
			p.ScheduledAt = since
		} else if condition.Reason == corev1.PodReasonUnschedulable {
			p.Unscheduled = text.Brief(condition.Message)
		}
	case corev1.AllContainersRestarting:
		p.RestartingAll = holds
	case corev1.DisruptionTarget:
		if holds {
			p.DisruptedAt = since
		}
		// Only the kubelet gives a reason in the pod's status. The scheduler and the eviction API set this condition,
		// and delete the pod.
		if holds && p.Terminating && p.Reason == "" {
			p.Reason, p.Message = condition.Reason, text.Brief(condition.Message)
		}
	}
}

// Stopped tells that the pod was evicted, preempted, or refused by its node.
func (p *Pod) Stopped() bool {
	disrupted := p.Terminating && !p.DisruptedAt.IsZero()
	return p.Reason != "" && (p.Phase == corev1.PodFailed || disrupted)
}

// Ended tells that the pod will not run again.
func (p *Pod) Ended() bool { return p.Phase == corev1.PodFailed || p.Phase == corev1.PodSucceeded }

// Discarded tells that the pod is dead, and that its controller makes another if one is needed.
func (p *Pod) Discarded() bool {
	if !p.Ended() || p.Owner.Kind == "" {
		return false
	}
	failedAttempt := p.Owner.Kind == kindJob && p.Phase == corev1.PodFailed
	return failedAttempt || !p.RunsOnce()
}

// Active tells that the pod is neither terminating nor ended.
func (p *Pod) Active() bool { return !p.Terminating && !p.Ended() }

// RunsOnce tells that the pod is meant to run to an end.
func (p *Pod) RunsOnce() bool {
	return p.RestartPolicy == corev1.RestartPolicyNever || p.RestartPolicy == corev1.RestartPolicyOnFailure
}

func closedGates(pod *corev1.Pod) []string {
	var gates []string
	for _, gate := range pod.Spec.SchedulingGates {
		gates = append(gates, gate.Name)
	}
	if len(gates) > 0 {
		return gates
	}
	for _, gate := range pod.Spec.ReadinessGates {
		if !kinds.FindCondition(pod.Status.Conditions, gate.ConditionType).IsTrue() {
			gates = append(gates, string(gate.ConditionType))
		}
	}
	return gates
}

// nodeOf gives the pod's node. For a DaemonSet's pod that is not yet scheduled, the node affinity names it.
func nodeOf(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil ||
		affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// mainContainer goes by kubectl's annotation, or else takes the first container that is not named like a helper.
func mainContainer(pod *corev1.Pod) string {
	if name := pod.Annotations["kubectl.kubernetes.io/default-container"]; name != "" {
		return name
	}
	for i := range pod.Spec.Containers {
		if name := pod.Spec.Containers[i].Name; !text.ContainsAny(name, "sidecar", "proxy", "envoy", "agent") {
			return name
		}
	}
	return ""
}
