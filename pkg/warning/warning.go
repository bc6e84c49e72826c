// Package warning holds the codes of the warnings that a wait gives. None is ever renamed, and more may come.
package warning

import "slices"

// Code says what a pass has not proved, or what else is worth knowing about it.
type Code string

// Assumptions. A pass that rests on one has the basis "assumed", and a strict wait does not pass on it.
const (
	// AssumedToExist is an object that only has to exist, and may not be read.
	AssumedToExist Code = "AssumedToExist"
	// AssumedPodsGone is for pods that must be gone, and may not be read.
	AssumedPodsGone Code = "AssumedPodsGone"
	// ScaleUnread is a custom resource whose /scale cannot be read.
	ScaleUnread Code = "ScaleUnread"
	// NoStatus is a custom resource that has no rule, and that nothing has given a status.
	NoStatus Code = "NoStatus"
	// NoCABundle is a webhook that nothing has given a certificate authority.
	NoCABundle Code = "NoCABundle"
	// LostNodes is a DaemonSet that lacks pods only on nodes that are not Ready.
	LostNodes Code = "LostNodes"
	// JobRemoved is a Job that is missing, with no Event of this run's end.
	JobRemoved Code = "JobRemoved"
	// RolledBack is a workload that returned to an earlier template during the wait.
	RolledBack Code = "RolledBack"
	// Rewritten is an object that differs from its manifest as admission, or another rendering, would make it.
	Rewritten Code = "Rewritten"
	// Overtaken is a child that a later commit replaced before it was seen ready.
	Overtaken Code = "Overtaken"
	// NotReconciled is a nested deployer that is ready, and may have no reason to act on the commit.
	NotReconciled Code = "NotReconciled"
	// OwnerUnread is a kind that may lie between a resource and its workloads, and keeps failing to be read.
	OwnerUnread Code = "OwnerUnread"
	// ScaledToZero is a workload that someone else scaled to zero before the release was seen ready.
	ScaledToZero Code = "ScaledToZero"
)

// Other warnings. A strict wait passes with these.
const (
	// Status is what the object's own status warns of, such as a DaemonSet that matches no node.
	Status Code = "Status"
	// Drift is a difference from the manifest in fields that do not identify a release.
	Drift Code = "Drift"
	// Rollback is a Helm revision that restores an earlier one.
	Rollback Code = "Rollback"
	// NoRecord is an uninstall of a release of which Helm has no record.
	NoRecord Code = "NoRecord"
	// OldStatus is a status that is older than its spec, and names no generation.
	OldStatus Code = "OldStatus"
	// Unread is for children, or other evidence, that kwait has no right to read.
	Unread Code = "Unread"
	// OtherCluster is a parent whose children are in a cluster that kwait was not given.
	OtherCluster Code = "OtherCluster"
	// ChildDeleted is an unready child that was deleted, and not replaced within the grace period.
	ChildDeleted Code = "ChildDeleted"
	// Suspended is a nested deployer that is suspended, and was ready when it last ran.
	Suspended Code = "Suspended"
	// LastSyncFailed is an Application whose commit needed no sync, after a sync that failed.
	LastSyncFailed Code = "LastSyncFailed"
	// MoreMayCome is an ApplicationSet whose generator may not have seen the commit yet.
	MoreMayCome Code = "MoreMayCome"
	// NotScaling is a workload below the minimum of an autoscaler that is not scaling it.
	NotScaling Code = "NotScaling"
	// LeadsNowhere is a Service that selects no pod, or an Ingress whose backend is missing.
	LeadsNowhere Code = "LeadsNowhere"
	// ConfigNotRunning is a ConfigMap or a Secret whose data changed after the pods that read it had started.
	ConfigNotRunning Code = "ConfigNotRunning"
	// MinAvailable is a workload that passes with some of its pods not yet new and available.
	MinAvailable Code = "MinAvailable"
)

func assumptions() []Code {
	return []Code{
		AssumedToExist, AssumedPodsGone, ScaleUnread, NoStatus, NoCABundle, LostNodes, JobRemoved, RolledBack, Rewritten,
		Overtaken, NotReconciled, OwnerUnread, ScaledToZero,
	}
}

// Codes returns all the codes, the assumptions first.
func Codes() []Code {
	return append(assumptions(),
		Status, Drift, Rollback, NoRecord, OldStatus, Unread, OtherCluster, ChildDeleted, Suspended, LastSyncFailed,
		MoreMayCome, NotScaling, LeadsNowhere, ConfigNotRunning, MinAvailable)
}

// IsAssumption reports whether a strict wait does not pass with this warning.
func (c Code) IsAssumption() bool { return slices.Contains(assumptions(), c) }
