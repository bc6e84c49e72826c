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
	// Labels are carried by all of its pods.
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
	// DeadlineExceeded is the bare condition, which may be left from an older rollout.
	DeadlineExceeded bool
	// HasTTL and Finished are a Job's. Finished tells that it is Complete or Failed.
	HasTTL, Finished bool
	// LastAttempt tells that if one more pod fails, so does the workload.
	LastAttempt bool
	// Scheduled and Available are how many nodes have such a pod of a DaemonSet.
	Scheduled, Available int32
	// Pod is set when the workload is a bare pod.
	Pod *Pod

	template uint64
	// revision is a StatefulSet's update revision, a DaemonSet's template generation, or the number of a Deployment's
	// current ReplicaSet.
	revision string
	// refusal is the message of a ReplicaFailure condition.
	refusal string
	// ordered is a StatefulSet that updates its pods one by one, from the ordinal firstUpdated on.
	ordered      bool
	firstUpdated int
	// keepsOld tells that old pods stay on purpose: OnDelete, a partition or a pause.
	keepsOld  bool
	dependsOn []Key
}

// Revision identifies the revision that it is rolling to. It means nothing but to tell one from another.
func (w *Workload) Revision() string {
	if w.template != 0 {
		return strconv.FormatUint(w.template, 16)
	}
	return w.revision
}

// Keys gives the keys under which a Store reports changes to its pods, their events and their claims.
func (w *Workload) Keys() []Key { return slices.Concat([]Key{w.Key}, w.dependsOn) }
