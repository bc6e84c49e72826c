package evaluate

import (
	"encoding/json"
	"hash/fnv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/internal/writes"
)

// configFacts describes a ConfigMap or a Secret, or a workload or pod that reads one only when it starts. Each field is
// set only for the kinds that it is about.
type configFacts struct {
	// dataHash is a ConfigMap's or a Secret's, and 0 if only its metadata was read. dataWritten is the last write of a
	// manager that owns nothing but data.
	dataHash    uint64
	dataWritten time.Time
	// uses are what a workload or a pod reads when it starts, and podLabels find the workload's pods.
	uses      []configRef
	podLabels map[string]string
	// started is when the pod's longest-running container started.
	started time.Time
}

type configRef struct{ kind, name string }

// newConfigFacts gives nil for most objects.
func newConfigFacts(object Object, skew workload.Skew) *configFacts {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return consumerFacts(o, &o.Spec.Template)
	case *appsv1.StatefulSet:
		return consumerFacts(o, &o.Spec.Template)
	case *appsv1.DaemonSet:
		return consumerFacts(o, &o.Spec.Template)
	case *corev1.Pod:
		facts := &configFacts{uses: configUses(&o.Spec)}
		for _, c := range o.Status.ContainerStatuses {
			if running := c.State.Running; running != nil {
				if started := skew.Local(running.StartedAt); facts.started.IsZero() || started.Before(facts.started) {
					facts.started = started
				}
			}
		}
		return facts
	}
	if kind := object.GetObjectKind().GroupVersionKind().GroupKind(); kind != secretKind && kind != configMapKind {
		return nil
	}
	facts, hash := &configFacts{}, fnv.New64a()
	switch o := object.(type) {
	case *corev1.ConfigMap:
		_ = json.NewEncoder(hash).Encode([2]any{o.Data, o.BinaryData}) // Maps of text and bytes always encode.
		facts.dataHash = hash.Sum64()
	case *corev1.Secret:
		_ = json.NewEncoder(hash).Encode(o.Data)
		facts.dataHash = hash.Sum64()
	}
	for _, write := range writes.Of(object) {
		if write.Time.After(object.GetCreationTimestamp().Time) && ownsOnlyData(write.Fields()) {
			facts.dataWritten = workload.Latest(facts.dataWritten, skew.Local(write.Time))
		}
	}
	return facts
}

// ownsOnlyData allows for kubectl's record of what it applied, which changes with the data.
func ownsOnlyData(fields map[string]any) bool {
	metadata, _ := fields["f:metadata"].(map[string]any)
	annotations, _ := metadata["f:annotations"].(map[string]any)
	for key := range annotations {
		if key != "." && key != "f:"+corev1.LastAppliedConfigAnnotation {
			return false
		}
	}
	ownsOtherMetadata := len(metadata) > 1 || len(metadata) == 1 && annotations == nil
	return !ownsOtherMetadata && (fields["f:data"] != nil || fields["f:binaryData"] != nil)
}

// consumerFacts gives nil for a workload that Reloader restarts.
func consumerFacts(object Object, template *corev1.PodTemplateSpec) *configFacts {
	for _, annotations := range []map[string]string{object.GetAnnotations(), template.Annotations} {
		for key, value := range annotations {
			if strings.Contains(key, "reloader.stakater.com/") && value != "false" {
				return nil
			}
		}
	}
	if uses := configUses(&template.Spec); len(uses) > 0 {
		return &configFacts{uses: uses, podLabels: template.Labels}
	}
	return nil
}

// configUses leaves out the volumes that are mounted whole, which the kubelet keeps up to date.
func configUses(pod *corev1.PodSpec) []configRef {
	var uses []configRef
	configMap := func(name string) { uses = append(uses, configRef{configMapKind.Kind, name}) }
	secret := func(name string) { uses = append(uses, configRef{secretKind.Kind, name}) }
	bySubPath := map[string]bool{}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			for _, from := range c.EnvFrom {
				if from.ConfigMapRef != nil {
					configMap(from.ConfigMapRef.Name)
				} else if from.SecretRef != nil {
					secret(from.SecretRef.Name)
				}
			}
			for _, variable := range c.Env {
				if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
					configMap(from.ConfigMapKeyRef.Name)
				} else if from != nil && from.SecretKeyRef != nil {
					secret(from.SecretKeyRef.Name)
				}
			}
			for _, mount := range c.VolumeMounts {
				if mount.SubPath != "" || mount.SubPathExpr != "" {
					bySubPath[mount.Name] = true
				}
			}
		}
	}
	for i := range pod.Volumes {
		switch volume := &pod.Volumes[i]; {
		case !bySubPath[volume.Name]:
		case volume.ConfigMap != nil:
			configMap(volume.ConfigMap.Name)
		case volume.Secret != nil:
			secret(volume.Secret.SecretName)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					configMap(source.ConfigMap.Name)
				} else if source.Secret != nil {
					secret(source.Secret.Name)
				}
			}
		}
	}
	return uses
}
