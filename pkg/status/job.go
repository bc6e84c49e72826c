package status

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// kueueQueue marks a Job that is created suspended for Kueue to start.
const kueueQueue = "kueue.x-k8s.io/queue-name"

func job(j *batchv1.Job, options Options) Verdict {
	// FailureTarget is final, and comes before Failed by as long as the pods take to stop.
	if c := jobCondition(j, batchv1.JobFailed, batchv1.JobFailureTarget); c.IsTrue() {
		return failed(c.Reason, text.Join("failed", c.Reason, c.Message))
	}
	if jobCondition(j, batchv1.JobComplete).IsTrue() {
		return current(reason.Completed, "completed")
	}
	if jobCondition(j, batchv1.JobSuccessCriteriaMet).IsTrue() {
		return waiting(reason.Running, "succeeded, waiting for its last pods to stop")
	}
	if ptr.Deref(j.Spec.Suspend, false) {
		return suspendedJob(j, options)
	}
	s := &j.Status
	if ptr.Deref(j.Spec.Parallelism, 1) == 0 {
		return waiting(reason.Paused, "parallelism is 0, so no pod will start")
	}
	if s.Active == 0 && s.Succeeded == 0 && s.Failed == 0 {
		return waiting(reason.Pending, "no pod is running")
	}
	message := text.Count(s.Active, "pod") + " active"
	if completions := ptr.Deref(j.Spec.Completions, 1); completions > 1 {
		message += fmt.Sprintf(", %d of %d succeeded", s.Succeeded, completions)
	} else if s.Succeeded > 0 {
		message += fmt.Sprintf(", %d succeeded", s.Succeeded)
	}
	if s.Failed > 0 {
		message += fmt.Sprintf(", %d failed", s.Failed)
	}
	return waiting(reason.Running, message)
}

func suspendedJob(j *batchv1.Job, options Options) Verdict {
	if queue := j.Labels[kueueQueue]; queue != "" {
		return waiting(reason.Paused, "suspended until Kueue admits it from queue "+queue)
	}
	if options.Manifest != nil && options.Manifest.Suspended {
		return current(reason.PausedInManifest, "suspended, as its manifest says; it has not run to its end")
	}
	return waiting(reason.Paused, "suspended until spec.suspend is set to false")
}

// jobCondition gives the first of these conditions that is true, or else one that is not.
func jobCondition(j *batchv1.Job, types ...batchv1.JobConditionType) (found kinds.Condition) {
	for i := 0; i < len(types) && !found.IsTrue(); i++ {
		found = kinds.FindCondition(j.Status.Conditions, types[i])
	}
	return found
}

// clockSkew is allowed between the controller that ends a Job and the server that deletes it.
const clockSkew = 2 * time.Second

// isExpiredJob tells whether an object that is being deleted is a finished Job whose TTL is up. No replacement is
// coming, and this may be the only chance to see how it ended. A Job that is deleted before its TTL is up was deleted
// by someone, perhaps to run it again.
func isExpiredJob(kind schema.GroupKind, object runtime.Object) bool {
	if kind != (schema.GroupKind{Group: batchv1.GroupName, Kind: "Job"}) {
		return false
	}
	j, err := decode[batchv1.Job](object, "spec.ttlSecondsAfterFinished")
	if err != nil || j.Spec.TTLSecondsAfterFinished == nil {
		return false
	}
	end := jobCondition(j, batchv1.JobComplete, batchv1.JobFailed)
	expiry := end.LastTransitionTime.Add(time.Duration(*j.Spec.TTLSecondsAfterFinished) * time.Second)
	return end.IsTrue() && j.DeletionTimestamp.Add(clockSkew).After(expiry)
}
