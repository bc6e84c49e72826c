package status

// Diagnosis explains why a target is not ready. Its size does not depend on
// the number of pods. Its text may come from the cluster, unescaped.
type Diagnosis struct {
	// Cause is the one root cause, as a whole line that includes the figures below.
	Cause string `json:"cause"`
	// Reason is the cause as one word, such as CrashLoopBackOff or OOMKilled.
	Reason string `json:"reason,omitempty"`
	// Pod is one of the pods that have the problem, and Container its container.
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	// AffectedPods of the TotalPods of this revision share the cause.
	AffectedPods int `json:"affectedPods,omitempty"`
	TotalPods    int `json:"totalPods,omitempty"`
	// ExitCode is that of the run that crashed, if one did.
	ExitCode *int32 `json:"exitCode,omitempty"`
	Restarts int32  `json:"restarts,omitempty"`
	// Details are further facts and the way out, a line each.
	Details []string `json:"details,omitempty"`
	// Events are those of this rollout that add to the cause, with no repeats.
	Events []ClusterEvent `json:"events,omitempty"`
	// Logs are the last lines of that container's last run.
	Logs []string `json:"logs,omitempty"`
	// Changes is set if the release before could be read.
	Changes *Changes `json:"changes,omitempty"`
}

// Changes is how a release differs from the one before it. It holds no value of a variable, an argument, a ConfigMap
// or a Secret.
type Changes struct {
	// Since names the release before, as in "revision 11 (chart 2.3.0 → 2.4.0)".
	Since string `json:"since"`
	// Items are the first few changes, those of the failing container first. With none, nothing has changed.
	Items []string `json:"items,omitempty"`
	// More counts the changes that are not among them.
	More int `json:"more,omitempty"`
	// Previous is the revision or the commit to go back to, and Command does so. Either may be empty.
	Previous string `json:"previous,omitempty"`
	Command  string `json:"command,omitempty"`
}

// ClusterEvent is a Kubernetes Event.
type ClusterEvent struct {
	// Object is what the event is about, such as "pod/web-0".
	Object  string `json:"object"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Count   int32  `json:"count,omitempty"`
}
