package workload

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/text"
)

// Container is one container's spec and status together.
type Container struct {
	Name, Image string
	// VolumeImages are the images of the image volumes that the container mounts. It cannot start until they are
	// pulled.
	VolumeImages []string
	// A sidecar is an init container that keeps running; it is not Init here.
	Init, Sidecar bool
	Probed, Ready bool
	// CanRestartAll tells that it has a RestartAllContainers rule.
	CanRestartAll bool
	Restarts      int32
	// Liveness is zero if there is no liveness probe.
	Liveness                      ProbeTiming
	MemoryLimit                   string
	Running                       bool
	Started                       time.Time
	WaitingReason, WaitingMessage string
	// Exit is the end of the current run, LastExit that of the one before.
	Exit, LastExit *Exit
}

// ProbeTiming is when a probe runs.
type ProbeTiming struct {
	InitialDelay, Period time.Duration
	// KillsAfter is how long the probe must keep failing for the kubelet to kill the container.
	KillsAfter time.Duration
}

// Exit is the end of a container's run.
type Exit struct {
	Code            int32
	Reason, Message string
	Finished        time.Time
	Lasted          time.Duration
	// Final tells that the kubelet does not start the container again after this exit.
	Final bool
	// RestartsAll tells that the exit matches a RestartAllContainers rule.
	RestartsAll bool
}

// ReasonRestartingAll is the reason of the exit that the kubelet makes up for every container of a pod, in place of
// their real ones, when a RestartAllContainers rule has matched.
const ReasonRestartingAll = "RestartingAllContainers"

func isSidecar(spec *corev1.Container) bool {
	return spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func newContainer(pod *corev1.Pod, spec *corev1.Container, statuses []corev1.ContainerStatus, skew Skew) Container {
	container := Container{
		Name: spec.Name, Image: spec.Image, VolumeImages: volumeImages(&pod.Spec, spec),
		Probed: spec.ReadinessProbe != nil, CanRestartAll: slices.ContainsFunc(spec.RestartPolicyRules, restartsAll),
	}
	if probe := spec.LivenessProbe; probe != nil {
		period := time.Duration(max(probe.PeriodSeconds, 1)) * time.Second
		container.Liveness = ProbeTiming{
			InitialDelay: time.Duration(probe.InitialDelaySeconds) * time.Second, Period: period,
			// The bounds keep the product of two 32-bit numbers from overflowing.
			KillsAfter: min(period, time.Hour) * time.Duration(min(probe.FailureThreshold, 3600)),
		}
	}
	i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == spec.Name })
	if i < 0 {
		return container
	}
	status := &statuses[i]
	container.Ready, container.Restarts = status.Ready, status.RestartCount
	container.Exit = newExit(pod, spec, status.State.Terminated, skew)
	container.LastExit = newExit(pod, spec, status.LastTerminationState.Terminated, skew)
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

func volumeImages(pod *corev1.PodSpec, container *corev1.Container) []string {
	var images []string
	for i := range pod.Volumes {
		volume := &pod.Volumes[i]
		mounts := func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name }
		if volume.Image != nil && slices.ContainsFunc(container.VolumeMounts, mounts) {
			images = append(images, volume.Image.Reference)
		}
	}
	return images
}

func newExit(pod *corev1.Pod, spec *corev1.Container, state *corev1.ContainerStateTerminated, skew Skew) *Exit {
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
	if state.Reason == ReasonRestartingAll {
		return exit
	}
	// The first rule that matches decides, then the container's policy, then the pod's.
	for _, rule := range spec.RestartPolicyRules {
		if matchesExitCode(rule.ExitCodes, state.ExitCode) {
			exit.RestartsAll = restartsAll(rule)
			return exit
		}
	}
	policy := pod.Spec.RestartPolicy
	if spec.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*spec.RestartPolicy)
	}
	exit.Final = policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && state.ExitCode == 0
	return exit
}

func restartsAll(rule corev1.ContainerRestartRule) bool {
	return rule.Action == corev1.ContainerRestartRuleActionRestartAllContainers
}

func matchesExitCode(codes *corev1.ContainerRestartRuleOnExitCodes, code int32) bool {
	if codes == nil {
		return false
	}
	return slices.Contains(codes.Values, code) == (codes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn)
}
