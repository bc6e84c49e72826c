// Package reason holds the words that verdicts give as their Reason. They are
// printed in the JSON output, so none is ever renamed.
package reason

// Reasons on which the wait loop acts, since it knows of time and other objects.
const (
	// ProgressDeadlineExceeded is Failed, but may be left from an earlier rollout.
	ProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	// Stale means that the status describes an older spec.
	Stale = "Stale"
	// Paused is a Deployment paused, or a Job suspended, short of its goal.
	Paused = "Paused"
	// NoStatus is a custom kind with no rule and nothing recognisable in its status.
	NoStatus = "NoStatus"
	// NoCABundle is a webhook configuration whose certificate authority is yet to be injected.
	NoCABundle = "NoCABundle"
	// Unbound is a pending claim for which neither a node nor a volume has been chosen.
	Unbound = "Unbound"
)

// Reasons for Current.
const (
	Exists       = "Exists"
	Ready        = "Ready"
	Available    = "Available"
	Completed    = "Completed"
	Bound        = "Bound"
	ScaledToZero = "ScaledToZero"
	// NoNodes is a DaemonSet that no node matches.
	NoNodes = "NoNodes"
	// PausedInManifest is a workload that its own manifest pauses or suspends.
	PausedInManifest = "PausedInManifest"
	// GoalMet is for goals other than ready.
	GoalMet = "GoalMet"
)

// Reasons for InProgress and Terminating.
const (
	// Creating means that there are too few pods.
	Creating = "Creating"
	// Updating means that pods of an older revision are left.
	Updating = "Updating"
	// ScalingDown means that there are too many pods.
	ScalingDown = "ScalingDown"
	Unavailable = "Unavailable"
	Pending     = "Pending"
	Running     = "Running"
	NotReady    = "NotReady"
	// KubeletSilent is a node whose kubelet has stopped reporting.
	KubeletSilent = "KubeletSilent"
	Provisioning  = "Provisioning"
	Resizing      = "Resizing"
	Released      = "Released"
	NoAddress     = "NoAddress"
	NoToken       = "NoToken"
	GoalNotMet    = "GoalNotMet"
	// GoalError means that a goal's expression cannot be evaluated on this version of the object.
	GoalError  = "GoalError"
	NotDeleted = "NotDeleted"
	Deleting   = "Deleting"
)

// Reasons for Failed. Where Kubernetes gives a reason of its own, such as
// BackoffLimitExceeded or Evicted, the verdict has that one.
const (
	Failed = "Failed"
	Lost   = "Lost"
	// FailOn means that a --fail-on expression matched.
	FailOn = "FailOn"
)

// Reasons that only the wait loop gives.
const (
	// NotRead is Unknown before the first read of an object.
	NotRead    = "NotRead"
	Unreadable = "Unreadable"
	NotFound   = "NotFound"
	// TooFew is a selector with fewer members than are wanted.
	TooFew = "TooFew"
	// OtherRevision does not match its manifest yet; Superseded did, and no longer does.
	OtherRevision = "OtherRevision"
	Superseded    = "Superseded"
	// Settling is ready, but not yet for long enough.
	Settling = "Settling"
	Draining = "Draining"
	Deleted  = "Deleted"
	PodsLeft = "PodsLeft"
)

// RuleManifestGeneration is the Rule of a Stale verdict when the whole object,
// and not only its status, is older than its manifest. No goal is met by it.
const RuleManifestGeneration = "manifest generation"
