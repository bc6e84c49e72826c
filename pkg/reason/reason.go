// Package reason has the values that a verdict or a diagnosis gives as its Reason. None is ever renamed.
//
// The list is open. Where Kubernetes or an operator gives a reason of its own, such as BackoffLimitExceeded or Evicted,
// kwait passes that on.
package reason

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
	// Deployed is a Helm revision that is deployed, and whose objects are ready.
	Deployed = "Deployed"
	// GoalMet is for goals other than ready.
	GoalMet = "GoalMet"
	// Deleted comes with Current if deletion is the goal. It comes with Failed for a Job or a Helm release that was
	// deleted before it finished.
	Deleted = "Deleted"
)

// Reasons why the object is not yet the one that was asked for.
const (
	NotFound = "NotFound"
	// TooFew is a selector with fewer members than are wanted.
	TooFew = "TooFew"
	// Stale means that the status describes an older spec.
	Stale = "Stale"
	// OtherRevision is an object that does not match its manifest, or a deployer that has not got the commit.
	OtherRevision = "OtherRevision"
)

// Reasons why a workload is InProgress.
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
	// Paused is a Deployment paused, or a Job suspended, short of its goal.
	Paused = "Paused"
	// BelowMinimum is a workload that its autoscaler has yet to raise to the minimum.
	BelowMinimum = "BelowMinimum"
	// Settling is a workload that is ready, but has not been for long enough.
	Settling = "Settling"
	// Draining is a workload that is ready, but whose old pods are still shutting down.
	Draining = "Draining"
)

// Reasons why another kind is InProgress.
const (
	NotReady = "NotReady"
	// KubeletSilent is a node whose kubelet has stopped reporting.
	KubeletSilent = "KubeletSilent"
	// Unbound is a pending claim for which neither a node nor a volume has been chosen.
	Unbound      = "Unbound"
	Provisioning = "Provisioning"
	Resizing     = "Resizing"
	Released     = "Released"
	NoAddress    = "NoAddress"
	NoToken      = "NoToken"
	// NoCABundle is a webhook configuration with no certificate authority, and CANotInjected one that asks for it.
	NoCABundle    = "NoCABundle"
	CANotInjected = "CANotInjected"
	// NoEndpoints is a webhook configuration that calls a Service with no ready endpoint.
	NoEndpoints = "NoEndpoints"
	// NoStatus is a custom kind with no rule and nothing recognisable in its status.
	NoStatus = "NoStatus"
	// Retrying is a failure that the operator will retry. A wait makes it Failed when the grace period ends.
	Retrying = "Retrying"
	// RuleError means that an expression of a user's rule cannot be evaluated on the object.
	RuleError = "RuleError"
	// Deploying is a revision that Helm is still working on, or was working on when it was killed.
	Deploying = "Deploying"
)

// Reasons why a goal other than ready is not met.
const (
	GoalNotMet = "GoalNotMet"
	// GoalError means that a goal's expression cannot be evaluated on this version of the object.
	GoalError  = "GoalError"
	NotDeleted = "NotDeleted"
	Deleting   = "Deleting"
	// PodsLeft means that pods which must be gone still exist, or have not been read yet.
	PodsLeft = "PodsLeft"
)

// Reasons for Failed.
const (
	Failed = "Failed"
	Lost   = "Lost"
	// ProgressDeadlineExceeded may be left from an earlier rollout, so a wait may give it the grace period.
	ProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	// Stopped is a pod that must keep running, which its node has stopped.
	Stopped = "Stopped"
	// Superseded is an object that matched its manifest, and no longer does.
	Superseded = "Superseded"
	// RolledBack means that a later revision has restored an earlier one.
	RolledBack = "RolledBack"
	// FailOn means that an expression of the goal's FailOn matched.
	FailOn = "FailOn"
)

// Reasons that tell of kwait's reading, and not of the object.
const (
	// NotRead is Unknown before the first read of an object.
	NotRead    = "NotRead"
	Unreadable = "Unreadable"
	// Reading is InProgress until kwait has read something more, such as the object's /scale or its pods.
	Reading = "Reading"
)

// Problems of pods. They are the reason of a diagnosis, and of the workload that they fail.
const (
	CrashLoopBackOff = "CrashLoopBackOff"
	OOMKilled        = "OOMKilled"
	StartError       = "StartError"
	KilledByProbe    = "KilledByProbe"
	// ContainerFailed is a container that has failed and will not be restarted.
	ContainerFailed = "ContainerFailed"
	// ContainerLeftRunning is a container that keeps its pod running after the other containers have ended.
	ContainerLeftRunning = "ContainerLeftRunning"
	ContainerNotReady    = "ContainerNotReady"
	ProbeFailing         = "ProbeFailing"
	// Initializing is an init container that still runs.
	Initializing    = "Initializing"
	ImageNotFound   = "ImageNotFound"
	ImagePullDenied = "ImagePullDenied"
	// ErrImagePull is any other failure to pull an image.
	ErrImagePull  = "ErrImagePull"
	Unschedulable = "Unschedulable"
	// NoScheduler is a schedulerName that nothing answers to.
	NoScheduler = "NoScheduler"
	// Gated is a scheduling gate or a readiness gate that is closed.
	Gated        = "Gated"
	ClaimUnbound = "ClaimUnbound"
	// FailedCreate means that the pods are refused, as by a quota or by admission.
	FailedCreate = "FailedCreate"
)
