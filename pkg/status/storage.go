package status

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
)

// selectedNode is set on a claim by the scheduler once it has placed the first consumer.
const selectedNode = "volume.kubernetes.io/selected-node"

func claim(c *corev1.PersistentVolumeClaim, _ Options) Verdict {
	switch {
	case c.Status.Phase == corev1.ClaimBound:
		return boundClaim(c)
	case c.Status.Phase == corev1.ClaimLost:
		return failed(reason.Lost, "lost its volume "+c.Spec.VolumeName)
	case c.Spec.VolumeName != "":
		return waiting(reason.Pending, "not yet bound to volume "+c.Spec.VolumeName)
	case c.Annotations[selectedNode] != "":
		return waiting(reason.Provisioning, "waiting for a volume for node "+c.Annotations[selectedNode])
	}
	return waiting(reason.Unbound, "not yet bound to a volume")
}

// boundClaim waits for the controller's part of a resize. The node's part may
// need a pod to be started, which the wait cannot count on.
func boundClaim(c *corev1.PersistentVolumeClaim) Verdict {
	requested, capacity := c.Spec.Resources.Requests.Storage(), c.Status.Capacity.Storage()
	allocated := c.Status.AllocatedResources.Storage()

	// A claim with no class cannot be resized, and may have been bound by name to a smaller volume.
	classless := c.Spec.StorageClassName != nil && *c.Spec.StorageClassName == ""
	atController := !classless && !capacity.IsZero() && capacity.Cmp(*requested) < 0
	conditions := c.Status.Conditions
	atNode := kinds.FindCondition(conditions, corev1.PersistentVolumeClaimFileSystemResizePending).IsTrue()
	resizing := kinds.FindCondition(conditions, corev1.PersistentVolumeClaimResizing).IsTrue()
	switch c.Status.AllocatedResourceStatuses[corev1.ResourceStorage] {
	case corev1.PersistentVolumeClaimNodeResizePending, corev1.PersistentVolumeClaimNodeResizeInProgress,
		corev1.PersistentVolumeClaimNodeResizeInfeasible:
		atNode = true
	case corev1.PersistentVolumeClaimControllerResizeInProgress, corev1.PersistentVolumeClaimControllerResizeInfeasible:
		atNode, resizing = false, true
	}
	if !allocated.IsZero() && allocated.Cmp(*requested) < 0 {
		atNode = false // The node's pending work belongs to an earlier, smaller resize.
	}

	verdict := current(reason.Bound, "bound")
	switch {
	case atNode:
		verdict.Message = "bound; its file system is yet to grow to " + requested.String() + " on the node"
		if problem := kinds.FindCondition(conditions, corev1.PersistentVolumeClaimNodeResizeError); problem.IsTrue() {
			verdict.Warning = text.Join("the node cannot grow the file system", problem.Message)
		}
	case atController || resizing:
		problem := kinds.FindCondition(conditions, corev1.PersistentVolumeClaimControllerResizeError).Trouble()
		return waiting(reason.Resizing, text.Join(fmt.Sprintf("resizing from %s to %s", capacity, requested), problem))
	}
	return verdict
}

func volume(v *corev1.PersistentVolume, _ Options) Verdict {
	switch v.Status.Phase {
	case corev1.VolumeAvailable:
		return current(reason.Available, "available")
	case corev1.VolumeBound:
		return current(reason.Bound, "bound")
	case corev1.VolumeFailed:
		return failed(v.Status.Reason, text.Join("failed", v.Status.Message))
	case corev1.VolumeReleased:
		return waiting(reason.Released,
			"released by its claim, and not available until reclaimed or spec.claimRef is cleared")
	}
	return waiting(reason.Pending, "not yet available")
}
