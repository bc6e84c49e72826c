package reason

// Reasons about a Helm release.
const (
	// Deployed is Current: Helm has deployed the revision, and its objects are ready.
	Deployed = "Deployed"
	// Deploying is a revision that Helm is at work on, or was killed at.
	Deploying = "Deploying"
	// RolledBack is Failed: a later revision has restored an earlier one.
	RolledBack = "RolledBack"
)
