package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

// Phase is how far a wait has come.
type Phase int

// The phases.
const (
	// Waiting has time left.
	Waiting Phase = iota
	// LastCheck has no time left: the deadline has come, or the wait checks only once.
	LastCheck
	// Ending has its outcome, and reads on only for the diagnosis.
	Ending
)

// Input is all that a verdict depends on, besides the resource's own State.
type Input struct {
	Policy *Policy
	Spec   *Spec
	// ID is the resource's: that of the Spec, or of a selector's member. The row of a selector has no name.
	ID target.ID

	// Start is when the wait began.
	Start, Now time.Time
	Phase      Phase
	// CheckBegan is when the reads for the last check began.
	CheckBegan time.Time

	// Source is the read of the object itself.
	Source  Access
	Related Related
	Scale   ScaleRead
	Holders []Holder
	// Matches are for the row of a selector, one for each of its kinds.
	Matches []Matches
	Family  Family
	// Terms are the combined terms of the resource's parents. Later tells that every parent starts the resource only
	// once its siblings are ready.
	Terms Terms
	Later bool
	Peers PeerView
	// Previous is the result of the evaluation before.
	Previous *Result
}

// Related is what has been read besides the targets. Asking starts no read: that takes an entry in the Needs.
type Related interface {
	Access(Watch) Access
	// Store has the Facts of a namespace, or with "" those of the cluster.
	Store(namespace string) *workload.Store
	// Snapshots gives the objects that a watch with Keep All has read, sorted by name. Some of them may lack the
	// watch's labels.
	Snapshots(Watch) []*Snapshot
	// Owners has what the watches of Owned and Links have brought from a namespace.
	Owners(namespace string) *parent.Index
	Compared(Comparison) (found *changes.Comparison, answered bool)
	Descends(Ancestry) (descends, known bool)
}

// Family is a resource's place among parents and children.
type Family interface {
	Ancestors() map[target.ID]bool
	// ResultOf gives nil for a child that has yet to be evaluated.
	ResultOf(child *parent.Child) *Result
}

// ReadState is how far a watch can be relied on.
type ReadState int

// The states.
const (
	Syncing ReadState = iota
	Synced
	Failing
	Forbidden
)

// Access is the state of a watch.
type Access struct {
	State ReadState
	// Persistent tells that the state Failing or Forbidden has lasted too long to be a brief fault.
	Persistent bool
	Err        error
	// Subject is what is read, such as "pods in namespace shop".
	Subject string
	// SyncedAt is when the last consistent read began.
	SyncedAt time.Time
	Polls    bool
	// KindMissing tells that the cluster does not serve the kind.
	KindMissing bool
}

// SyncedSince is the one test of freshness: all that was true at that time has been seen.
func (a Access) SyncedSince(moment time.Time) bool {
	return a.State == Synced && !a.SyncedAt.Before(moment)
}

// and gives the access to data that takes both watches.
func (a Access) and(b Access) Access {
	switch {
	case a.State == Synced && b.State == Synced && b.SyncedAt.Before(a.SyncedAt):
		return b
	case a.State == Synced && b.State != Synced:
		return b
	case a.State == Syncing && b.State > Synced:
		return b
	default:
		return a
	}
}
