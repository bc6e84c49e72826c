package workload

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/text"
)

// Pod is what matters of a pod.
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
	// Unscheduled is the scheduler's message.
	Unscheduled string
	// Gates are the scheduling gates and the readiness gates that are not open.
	Gates      []string
	Claims     []string
	Containers []Container
}

// Container is one container's spec and status together.
type Container struct {
	Name, Image string
	// A sidecar is an init container that keeps running; it is not Init here.
	Init, Sidecar bool
	Probed, Ready bool
	Restarts      int32
	// LivenessPeriod is zero if there is no liveness probe.
	LivenessPeriod                time.Duration
	MemoryLimit                   string
	Running                       bool
	Started                       time.Time
	WaitingReason, WaitingMessage string
	// Exit is the end of the current run, LastExit that of the one before.
	Exit, LastExit *Exit
}

// Exit is the end of a container's run.
type Exit struct {
	Code            int32
	Reason, Message string
	Finished        time.Time
	Lasted          time.Duration
}

// NewPod reduces a pod.
func NewPod(pod *corev1.Pod, skew Skew) *Pod {
	p := &Pod{
		Namespace: pod.Namespace, Ref: refOf(kindPod, pod), Owner: controllerOf(pod), Labels: pod.Labels,
		Node: nodeOf(pod), Created: skew.Local(pod.CreationTimestamp), Phase: pod.Status.Phase,
		Reason: pod.Status.Reason, Message: text.Brief(pod.Status.Message),
		Terminating: pod.DeletionTimestamp != nil, RestartPolicy: pod.Spec.RestartPolicy,
	}
	if p.Terminating {
		p.DeletionDue = skew.Local(*pod.DeletionTimestamp)
	}
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Type == corev1.PodReady:
			p.Ready, p.ReadySince = condition.Status == corev1.ConditionTrue, skew.Local(condition.LastTransitionTime)
		case condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable:
			p.Unscheduled = text.Brief(condition.Message)
		}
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
		container := newContainer(spec, pod.Status.InitContainerStatuses, skew)
		container.Sidecar = isSidecar(spec)
		container.Init = !container.Sidecar
		p.Containers = append(p.Containers, container)
	}
	for i := range pod.Spec.Containers {
		p.Containers = append(p.Containers, newContainer(&pod.Spec.Containers[i], pod.Status.ContainerStatuses, skew))
	}
	return p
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
		if !slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
			return condition.Type == gate.ConditionType && condition.Status == corev1.ConditionTrue
		}) {
			gates = append(gates, string(gate.ConditionType))
		}
	}
	return gates
}

// nodeOf also finds the node that a DaemonSet's pod is meant for before it is scheduled.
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

func isSidecar(spec *corev1.Container) bool {
	return spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func newContainer(spec *corev1.Container, statuses []corev1.ContainerStatus, skew Skew) Container {
	container := Container{Name: spec.Name, Image: spec.Image, Probed: spec.ReadinessProbe != nil}
	if spec.LivenessProbe != nil {
		container.LivenessPeriod = time.Duration(max(spec.LivenessProbe.PeriodSeconds, 1)) * time.Second
	}
	i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == spec.Name })
	if i < 0 {
		return container
	}
	status := &statuses[i]
	container.Ready, container.Restarts = status.Ready, status.RestartCount
	container.Exit = newExit(status.State.Terminated, skew)
	container.LastExit = newExit(status.LastTerminationState.Terminated, skew)
	hasExited := container.Exit != nil || container.LastExit != nil
	if limit, set := spec.Resources.Limits[corev1.ResourceMemory]; set && hasExited {
		container.MemoryLimit = limit.String()
	}
	if waiting := status.State.Waiting; waiting != nil {
		container.WaitingReason, container.WaitingMessage = waiting.Reason, text.Brief(waiting.Message)
	}
	if running := status.State.Running; running != nil {
		container.Running, container.Started = true, skew.Local(running.StartedAt)
	}
	return container
}

func newExit(state *corev1.ContainerStateTerminated, skew Skew) *Exit {
	if state == nil {
		return nil
	}
	exit := &Exit{
		Code: state.ExitCode, Reason: state.Reason, Message: text.Brief(state.Message),
		Finished: skew.Local(state.FinishedAt),
	}
	// A run that never started has the start of the epoch.
	if state.StartedAt.Unix() > 0 {
		exit.Lasted = max(state.FinishedAt.Sub(state.StartedAt.Time), 0)
	}
	return exit
}
