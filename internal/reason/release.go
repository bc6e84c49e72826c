package reason

// Reasons about whether a release is the one in the cluster, and whether it serves.
const (
	// Stopped is Failed: a pod that must keep running, which its node has stopped.
	Stopped = "Stopped"
	// CANotInjected is a webhook configuration that asks for a CA, and has none yet.
	CANotInjected = "CANotInjected"
)
