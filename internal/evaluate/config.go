package evaluate

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// A container reads its variables, and a file that is mounted by subPath, only when it starts.

// configFacts is what an object has to do with such configuration. Each part is set for the kinds that it is about.
type configFacts struct {
	// dataHash is a ConfigMap's or a Secret's, and 0 if only its metadata was read. dataWritten is the last write of a
	// manager that owns nothing but data.
	dataHash    uint64
	dataWritten time.Time
	// uses are what a workload or a pod reads when it starts, and podLabels find the workload's pods.
	uses      []configRef
	podLabels map[string]string
	// started is when a pod's longest-running container did.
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
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && entry.Time.After(object.GetCreationTimestamp().Time) && ownsOnlyData(entry) {
			facts.dataWritten = workload.Latest(facts.dataWritten, skew.Local(*entry.Time))
		}
	}
	return facts
}

// ownsOnlyData allows for kubectl's record of what it applied, which changes with the data.
func ownsOnlyData(entry metav1.ManagedFieldsEntry) bool {
	var fields struct {
		Data       map[string]json.RawMessage            `json:"f:data"`
		BinaryData map[string]json.RawMessage            `json:"f:binaryData"`
		Metadata   map[string]map[string]json.RawMessage `json:"f:metadata"`
	}
	if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
		return false
	}
	for section, keys := range fields.Metadata {
		for key := range keys {
			if section != "f:annotations" || key != "." && key != "f:"+corev1.LastAppliedConfigAnnotation {
				return false
			}
		}
	}
	return len(fields.Data)+len(fields.BinaryData) > 0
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

type configState struct {
	// changedAt is the write by which the data was seen to change.
	changedAt time.Time
	// checkedSince is when the workloads were first all ready.
	checkedSince time.Time
}

func (c *configState) observe(before, after *Snapshot) {
	if before.config == nil || after.config == nil {
		return
	}
	if was, is := before.config.dataHash, after.config.dataHash; was != is && was != 0 && is != 0 {
		c.changedAt = after.written
	}
}

// warnOfUnusedData warns of a ConfigMap or a Secret that got new data after the pods which read it had started. It reads
// nothing unless the object was written again after its creation, in a way that may have changed its data.
func (e *evaluation) warnOfUnusedData() hold {
	s, state := e.snapshot, &e.object.config
	if s.config == nil || s.ID.GroupKind != secretKind && s.ID.GroupKind != configMapKind {
		return hold{}
	}
	proved := workload.Latest(state.changedAt, s.config.dataWritten)
	changed, release := proved, e.Terms.Release
	if release.Revision > 1 && s.written.After(s.created) && !s.written.Before(e.Terms.Began) {
		changed = s.written // Helm has written it, but maybe only a new chart label.
	}
	if changed.IsZero() {
		return hold{}
	}
	others := e.consult()
	if state.checkedSince.IsZero() {
		if others.unread > 0 || others.unready > 0 { // A rollout may yet replace the pods.
			return hold{isReading: others.unread > 0}
		}
		state.checkedSince = e.Now
	}

	stale, known := e.startedBefore(others, changed)
	if known && len(stale) > 0 && changed.After(proved) {
		var compared *changes.Comparison
		id := e.ID
		id.Context = ""
		if compared, known = e.Related.Compared(release); !known {
			e.needs.Comparison = &release
		} else if compared == nil || !compared.NewData[id.String()] {
			stale, known = e.startedBefore(others, proved)
		}
	}
	switch {
	case !known && e.Phase == Waiting && e.isWithin(state.checkedSince, e.Policy.WarningRead):
		return hold{reason.Reading, "looking whether its pods have its data", true}
	case known && len(stale) > 0:
		e.warn(warning.ConfigNotRunning, fmt.Sprintf(
			"its data changed after the pods of %s had started, and they read it only then; run: kubectl rollout restart %s -n %s",
			text.List(stale), strings.Join(stale[:min(len(stale), 5)], " "), e.ID.Namespace))
	}
	return hold{}
}

// startedBefore names the workloads of the wait that read this object, and have a pod from before that time.
func (e *evaluation) startedBefore(others *directory, changed time.Time) (stale []string, known bool) {
	known = true
	ref := configRef{e.ID.GroupKind.Kind, e.ID.Name}
	for id, consumer := range others.consumers {
		isNearby := id.Namespace == e.ID.Namespace && id.Context == e.ID.Context
		if !isNearby || !slices.Contains(consumer.config.uses, ref) || !consumer.created.Before(changed) {
			continue
		}
		pods, state := e.watchToWarn(podKind, consumer.config.podLabels)
		known = known && state != Syncing
		selector := labels.SelectorFromValidatedSet(consumer.config.podLabels)
		if slices.ContainsFunc(e.Related.Snapshots(pods), func(pod *Snapshot) bool {
			facts := pod.config
			return facts != nil && !pod.deleting && selector.Matches(pod.labels) && slices.Contains(facts.uses, ref) &&
				!facts.started.IsZero() && facts.started.Before(changed)
		}) {
			stale = append(stale, PathText(id))
		}
	}
	slices.Sort(stale)
	return stale, known
}
