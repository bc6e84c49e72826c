package workload

import (
	"slices"
	"strconv"
	"time"
)

// Workload is what ties an object to its pods.
type Workload struct {
	Ref
	*Descriptor
	// Labels are on all of the workload's pods.
	Labels map[string]string
	Wanted int32
	// Unprobed tells that being ready proves little: a container has no readiness probe, and there is no
	// minReadySeconds.
	Unprobed bool
	// HasLiveness tells that a container has a liveness probe, whose failures only Events show.
	HasLiveness bool
	MinReady    time.Duration
	// Images are those of the containers and the volumes in its template, if it has one.
	Images []string
	// ReadySince is when its conditions say that it became ready, if they can tell.
	ReadySince time.Time
	// DeadlineExceeded tells that a Deployment reports ProgressDeadlineExceeded, which may be left from an older
	// rollout.
	DeadlineExceeded bool
	// HasTTL and Finished are set only for a Job. Finished tells that the Job is Complete or Failed.
	HasTTL, Finished bool
	// LastAttempt tells that if one more pod fails, so does the workload.
	LastAttempt bool
	// Scheduled and Available count the nodes on which a DaemonSet has a scheduled pod and an available pod.
	Scheduled, Available int32
	// Pod is set when the workload is a bare pod.
	Pod *Pod

	template uint64
	// revision is a StatefulSet's update revision, a DaemonSet's template generation, or the number of a Deployment's
	// current ReplicaSet.
	revision string
	// refusal is the message of a ReplicaFailure condition.
	refusal string
	// ordered marks a StatefulSet that updates its pods one by one. It updates only the ordinals from firstUpdated up.
	ordered      bool
	firstUpdated int
	// keepsOld tells that old pods stay on purpose: OnDelete, a partition or a pause.
	keepsOld  bool
	dependsOn []Key
}

// Revision identifies the revision that the workload is rolling to. The value is good only for comparison.
func (w *Workload) Revision() string {
	if w.template != 0 {
		return strconv.FormatUint(w.template, 16)
	}
	return w.revision
}

// Keys gives the keys under which a Store reports changes to its pods, their events and their claims.
func (w *Workload) Keys() []Key { return slices.Concat([]Key{w.Key}, w.dependsOn) }
