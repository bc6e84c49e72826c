package evaluate

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/diagnose"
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
	// Overdue tells that it has outlasted a timeout of its own.
	Overdue bool
	// Problem is the root cause among its own pods, and Cause that among its children.
	Problem *diagnose.Problem
	Cause   *Cause
	// Details go into the diagnosis.
	Details  []string
	Effect   PeerEffect
	Progress Progress
	// decidedBy is nil if no step changed the verdict.
	decidedBy step
	// Timeline is that of its slowest new pod.
	Timeline diagnose.Timeline
	// RequeueAt is when the verdict may change with nothing else changing.
	RequeueAt time.Time
	listing   listing
	// written is that of the last snapshot seen, or zero.
	written time.Time
}

// Unread is the result before the first evaluation.
func Unread() Result { return Result{Verdict: notRead(), Hidden: true} }

// Dropped is the result of a resource that no longer counts, or that is skipped.
func Dropped(last status.Verdict) Result {
	if last.Reason == reason.NotRead {
		last = status.Verdict{Status: status.Unknown}
	}
	return Result{Verdict: last, Hidden: true}
}

// IsCurrent tells that the goal is met.
func (r *Result) IsCurrent() bool { return r.Verdict.Status == status.Current }

// IsUnread tells that there is nothing to report yet.
func (r *Result) IsUnread() bool { return r.Verdict.Reason == reason.NotRead }

// Needs is what an evaluation asks for. The resource is evaluated again when any of it arrives or changes.
type Needs struct {
	Watches []Watch
	// Keys are the objects in the namespace's store that it depends on.
	Keys []workload.Key
	// SyncSince, unless zero, asks that the object itself be read again if it has not been since then.
	SyncSince time.Time
	Scale     bool
	// Log asks for the log of a problem now, while its pod is there.
	Log *diagnose.Problem
	// Follow are the logs to pass on as they come. Those asked for before go on.
	Follow  []Log
	Content *Content
	// Children are all that it has at the moment.
	Children []Child
	Notices  []string
	// Abort, when set, ends the wait with no verdict.
	Abort error
}

// Watch asks for objects other than the targets.
type Watch struct {
	Subject
	// Namespace is empty for a cluster-scoped kind.
	Namespace string
	// Labels are carried by all that is wanted. Others may come too.
	Labels map[string]string
	// ExplainsOnly tells that no verdict depends on it, so that a last look need not wait for it.
	ExplainsOnly bool
	// SyncSince, unless zero, asks for a new read if there has been none since then.
	SyncSince time.Time
}

// Subject is a kind, and what is kept of its objects.
type Subject struct {
	Keep Keep
	// Resource is for Facts, and Kind for the rest.
	Resource workload.Resource
	Kind     schema.GroupKind
}

// Keep is what is kept of related objects.
type Keep int

// The ways to keep related objects.
const (
	// Facts go into a workload.Store.
	Facts Keep = iota
	// Children are snapshots of the objects that a custom resource owns.
	Children
	// Links are the same from metadata alone, with no verdict.
	Links
	// All are snapshots of every object.
	All
)

// Child is a target beneath a parent.
type Child struct {
	target.Target
	Role Role
	// Explains makes a Listed child, for now, only explain its parent.
	Explains bool
	// Revision tells apart the children of the same name in different revisions of the parent.
	Revision string
}
