package targetset

import (
	"cmp"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Resource is an object that is waited for, or a selector that is short of members.
type Resource struct {
	ID     target.ID
	Target *Target
	// Origin is the context of the requested target: the resource's own, or the one beneath which it was first found.
	Origin   string
	Children []*Resource

	State  evaluate.State
	Result evaluate.Result
	// ChangedAt is when the status of the Result last changed.
	ChangedAt time.Time
	// Dropped tells that it no longer counts.
	Dropped bool

	queued bool
	// links lead to its parents. depth is the number of resources above it when it was first listed.
	links []link
	depth int
	// family is nil until it has had children.
	family *family
}

type family struct {
	listed   []parent.Child
	children map[childKey]*Resource
	terms    evaluate.Terms
}

// Name gives the form "deployment/web".
func (r *Resource) Name() string { return evaluate.PathText(r.ID) }

// IsPending tells that the resource counts for the wait, and has not met its goal.
func (r *Resource) IsPending() bool {
	return !r.Result.Hidden && r.Result.Verdict.Status != status.Current
}

// Compare puts resources in the order of the input.
func Compare(a, b *Resource) int {
	if a.Target != b.Target {
		return cmp.Compare(a.Target.order, b.Target.order)
	}
	return cmp.Or(cmp.Compare(a.ID.Namespace, b.ID.Namespace), cmp.Compare(a.ID.Name, b.ID.Name))
}

func (s *Set) newResource(t *Target, id target.ID) *Resource {
	r := &Resource{ID: id, Target: t, Origin: id.Context, Result: evaluate.Unread()}
	s.Enqueue(r)
	return r
}

// takeResource gives the resource for an ID. It reuses a dropped one whose removal has not been published yet, so that
// the events for the removal and the return cannot come in the wrong order.
func (s *Set) takeResource(t *Target, id target.ID) *Resource {
	r := s.resources[id]
	if r == nil {
		r = s.newResource(t, id)
		s.resources[id] = r
		return r
	}
	r.Target, r.State, r.Dropped = t, evaluate.State{}, false
	s.Enqueue(r)
	return r
}

func (s *Set) drop(r *Resource) {
	r.Dropped = true
	s.Enqueue(r)
}

// Forget frees a dropped resource, once its removal has been published.
func (s *Set) Forget(r *Resource) {
	if s.resources[r.ID] == r {
		delete(s.resources, r.ID)
	}
}

func (s *Set) isKept(r *Resource) bool {
	return s.KeepFailures && r.Result.Verdict.Status == status.Failed
}

// Enqueue has a resource evaluated again.
func (s *Set) Enqueue(r *Resource) {
	if !r.queued {
		r.queued = true
		s.queue = append(s.queue, r)
	}
}

// EnqueueTarget has all of a target's resources evaluated again.
func (s *Set) EnqueueTarget(t *Target) {
	if t.Selection != nil {
		s.Enqueue(t.Selection.group.row())
	}
	for r := range s.ResourcesOf(t) {
		s.Enqueue(r)
	}
}

// HasQueued tells that a resource is waiting to be evaluated.
func (s *Set) HasQueued() bool { return len(s.queue) > 0 }

// ProcessQueue calls process for each resource in the queue, in the order of the input, until none is left: one
// resource's verdict can bear on another's. Children come before their parents, which wait for all of them.
func (s *Set) ProcessQueue(process func(*Resource)) {
	for len(s.queue) > 0 {
		batch := s.queue
		s.queue = nil
		slices.SortFunc(batch, func(a, b *Resource) int {
			return cmp.Or(cmp.Compare(b.depth, a.depth), Compare(a, b))
		})
		for _, r := range batch {
			r.queued = false
			process(r)
		}
	}
}

// Observe takes a version of a target's object.
func (s *Set) Observe(t *Target, snapshot *evaluate.Snapshot, now time.Time) {
	if t.Selection != nil {
		s.join(t, snapshot, now)
		return
	}
	s.observe(t.Resource, snapshot, now)
}

// ObserveDeletion takes the last version of an object that a watch saw deleted, or cease to match.
func (s *Set) ObserveDeletion(t *Target, last *evaluate.Snapshot, now time.Time) {
	if t.Selection != nil {
		s.join(t, last, now)
		s.leave(t, last.ID, now)
	} else if r := t.Resource; !s.isKept(r) {
		r.State.ObserveDeletion(&t.Spec, last, now)
		s.Enqueue(r)
	}
}

// Replace takes all that a consistent read found of a target. What it did not find is absent.
func (s *Set) Replace(t *Target, found []*evaluate.Snapshot, now time.Time) {
	switch {
	case t.Selection != nil:
		s.replaceMembers(t, found, now)
	case len(found) == 0:
		s.observe(t.Resource, nil, now)
	default:
		s.observe(t.Resource, found[0], now)
	}
}

// Holder gives the resource that a snapshot of a target belongs to, or nil if there is none yet.
func (s *Set) Holder(t *Target, snapshot *evaluate.Snapshot) *Resource {
	if t.Selection != nil {
		return s.resources[snapshot.ID]
	}
	return t.Resource
}

func (s *Set) observe(r *Resource, snapshot *evaluate.Snapshot, now time.Time) {
	if !s.isKept(r) {
		r.State.Observe(&r.Target.Spec, snapshot, now)
		s.Enqueue(r)
	}
}
