package evaluate

import (
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/writes"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// helmFacts has times by the server's clock, in seconds. They are only compared with each other.
type helmFacts struct {
	// written is when Helm last wrote to an object of that release that is no hook.
	release string
	written int64
	// created and ended are an install hook's. ended is 0 if it has not.
	created, ended int64
}

// newHelmFacts gives nil for an object that is no install hook, and that Helm has not written.
func newHelmFacts(spec *Spec, object Object) *helmFacts {
	if spec.InstallHook {
		return &helmFacts{created: object.GetCreationTimestamp().Unix(), ended: endOf(object)}
	}
	var written int64
	for _, write := range writes.Of(object) {
		isHelm := write.Manager == "helm" || write.Manager == "helm-controller"
		if isHelm && write.Subresource == "" {
			written = max(written, write.Time.Unix())
		}
	}
	if written == 0 || spec.SkipIfAbsent != "" {
		return nil
	}
	annotations := object.GetAnnotations()
	release := annotations["meta.helm.sh/release-namespace"] + "/" + annotations["meta.helm.sh/release-name"]
	return &helmFacts{release: release, written: written}
}

func endOf(object Object) (ended int64) {
	switch o := object.(type) {
	case *batchv1.Job:
		for _, c := range o.Status.Conditions {
			if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
				ended = c.LastTransitionTime.Unix()
			}
		}
	case *corev1.Pod:
		isOver := o.Status.Phase == corev1.PodSucceeded || o.Status.Phase == corev1.PodFailed
		for _, c := range slices.Concat(o.Status.InitContainerStatuses, o.Status.ContainerStatuses) {
			if isOver && c.State.Terminated != nil {
				ended = max(ended, c.State.Terminated.FinishedAt.Unix())
			}
		}
	}
	return max(ended, 0)
}

// skipOldHook leaves out an install hook that is left from an earlier revision of its release. Helm writes nothing
// more once a hook has failed, so a later write to the release was made by an upgrade, which does not run the hook.
func (e *evaluation) skipOldHook() (status.Verdict, bool) {
	if !e.Spec.InstallHook || e.snapshot == nil || e.snapshot.links.helm == nil || e.snapshot.meetsGoal() {
		return goOn()
	}
	others := e.consult()
	if others.unread > 0 {
		return notRead(), true
	}
	hook := e.snapshot.links.helm
	end := hook.ended
	if end == 0 {
		end = hook.created + int64(e.Policy.HookTimeout/time.Second)
	}
	// A hook does not name its release. So if the input has several releases, Helm must have written to each of them
	// since the hook ended.
	times := slices.Collect(maps.Values(others.helmWrites))
	if len(times) == 0 || slices.Min(times) <= end {
		return goOn()
	}
	verdict := status.Verdict{Status: status.NotFound, Reason: reason.NotFound, Message: "left from an earlier release"}
	return e.skip(verdict, e.Spec.SkipIfAbsent), true
}
