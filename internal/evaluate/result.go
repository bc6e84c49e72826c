package evaluate

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Result is where a resource stands.
type Result struct {
	Verdict status.Verdict
	// Err is why the verdict is Unknown.
	Err error
	// Hidden tells that the resource does not count at the moment.
	Hidden bool
	// Skipped, unless empty, is why the summary lists a hidden resource as skipped.
	Skipped string
	// Warnings are its own and those beneath it. Verdict.Warning is made of them.
	Warnings []Warning
	// Overdue tells that it has outlasted a timeout of its own.
	Overdue bool
	// Problem is the root cause among its own pods, and Cause that among its children.
	Problem *diagnose.Problem
	Cause   *Cause
	// Path leads to the resource that is the cause. Unlike Cause, it may lead to one that is gone.
	Path []target.ID
	// Details go into the diagnosis.
	Details  []string
	Effect   PeerEffect
	Progress Progress
	// Step names the last step that changed the status or the reason. It is "status" if none did.
	Step string
	// Timeline is that of its slowest new pod.
	Timeline diagnose.Timeline
	// RequeueAt is when the verdict may change with nothing else changing.
	RequeueAt time.Time
	listing   listing
	// isUnwritten tells that a child is hidden until its parent has written it.
	isUnwritten bool
	// refused names the read that was refused, for a child that must do more than exist. It is empty otherwise.
	refused string
}

// Unread is the result before the first evaluation.
func Unread() Result { return Result{Verdict: notRead(), Hidden: true} }

// Dropped is the result of a resource that no longer counts, or that is skipped.
func Dropped(last status.Verdict, skipped string) Result {
	if last.Reason == reason.NotRead {
		last = status.Verdict{Status: status.Unknown}
	}
	return Result{Verdict: last, Hidden: true, Skipped: skipped}
}

// IsCurrent tells that the goal is met.
func (r *Result) IsCurrent() bool { return r.Verdict.Status == status.Current }

// IsUnread tells that there is nothing to report yet.
func (r *Result) IsUnread() bool { return r.Verdict.Reason == reason.NotRead }

// Needs is what an evaluation asks for. The resource is evaluated again when any of it arrives or changes.
type Needs struct {
	Watches []Watch
	// Keys name the objects in the namespace's store on which the verdict depends.
	Keys []workload.Key
	// SyncSince, unless zero, asks that the object itself be read again if it has not been since then.
	SyncSince time.Time
	Scale     bool
	// Log asks for the log of a problem now, while its pod is there.
	Log *diagnose.Problem
	// Follow are the logs to pass on as they come. Those asked for before go on.
	Follow  []Log
	Content *Content
	// Children are all the children that the resource has now. If ListsChildren is false, the resource cannot name
	// them, and those that it had are kept dormant.
	ListsChildren bool
	Children      []parent.Child
	Terms         Terms
	Ancestry      []Ancestry
	Comparison    *Comparison
	Notices       []string
	// Abort, when set, ends the wait with no verdict.
	Abort error
}

// Watch asks for objects other than the targets.
type Watch struct {
	Kind schema.GroupKind
	// Namespace is empty for a cluster-scoped kind. With no Name, all objects that carry the Labels are wanted, and
	// others may come too.
	Namespace, Name string
	Labels          map[string]string
	Keep            Keep
	Detail          Detail
	// ExplainsOnly tells that no verdict depends on it, so that the last check need not wait for it.
	ExplainsOnly bool
	// Confirms tells that a pass rests on nothing having happened to these objects, so the watch is read again before
	// the wait passes.
	Confirms bool
	// SyncSince, unless zero, asks for a new read if there has been none since then.
	SyncSince time.Time
}

// Keep is a set of ways in which the objects of a watch are kept. One watch serves all that are asked for.
type Keep int

// The ways to keep related objects.
const (
	// Facts go into a workload.Store.
	Facts Keep = 1 << iota
	// Links are the owner references of the objects that may be beneath a custom resource. They go into a parent.Index.
	Links
	// Owned are the same objects with their snapshots.
	Owned
	// All are the snapshots of every object, and Labelled adds their labels.
	All
	Labelled
	// Objects are kept whole, to be compared with the manifest of a child that is listed later.
	Objects
)
