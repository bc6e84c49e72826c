package workload

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestTheLivenessProbeOfASidecarCounts(t *testing.T) {
	deployment := &appsv1.Deployment{}
	deployment.Spec.Template.Spec = corev1.PodSpec{
		InitContainers: []corev1.Container{
			{Name: "proxy", RestartPolicy: new(corev1.ContainerRestartPolicyAlways), LivenessProbe: &corev1.Probe{}},
		},
		Containers: []corev1.Container{{Name: "app"}},
	}
	if !newDeployment(deployment, 0).HasLiveness {
		t.Error("the workload has no liveness probe, so a wait would not notice that its sidecar fails one")
	}
}
