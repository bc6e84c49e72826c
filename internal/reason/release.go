package reason

// Reasons about whether a release is the one in the cluster, and whether it serves.
const (
	// Stopped is Failed: a pod that must keep running, which its node has stopped.
	Stopped = "Stopped"
	// BelowMinimum is a workload that its autoscaler has yet to raise to the minimum.
	BelowMinimum = "BelowMinimum"
	// NoEndpoints is a webhook configuration that calls a Service with no ready endpoint.
	NoEndpoints = "NoEndpoints"
	// CANotInjected is a webhook configuration that asks for a CA, and has none yet.
	CANotInjected = "CANotInjected"
)
