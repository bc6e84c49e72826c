package targetset

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/pkg/target"
)

// Selection is what a selector matches of one kind.
type Selection struct {
	// Labels and Fields may be nil.
	Labels labels.Selector
	Fields fields.Selector

	group   *selectorGroup
	read    bool
	members map[target.ID]member
}

type member struct {
	snapshot *evaluate.Snapshot
	// late tells that the member joined after the selector's first read.
	late bool
}

// selectorGroup is the targets that share a selector, and so its minimum count.
type selectorGroup struct{ targets []*Target }

// groupKey keeps the clusters apart, since each must have the minimum count.
type groupKey struct {
	selector *target.Selector
	context  string
}

// row gives the resource that stands for the selector itself. It is shown while the selector has too few members.
func (g *selectorGroup) row() *Resource { return g.targets[0].Resource }

func (s *Set) addSelector(t *Target, groups map[groupKey]*selectorGroup) error {
	selection, err := parseSelection(t.Selector)
	if err != nil {
		return err
	}
	t.ID.Name = ""
	key := groupKey{t.Selector, t.ID.Context}
	if groups[key] == nil {
		groups[key] = &selectorGroup{}
	}
	group := groups[key]
	if i := slices.IndexFunc(group.targets, func(other *Target) bool { return other.ID == t.ID }); i >= 0 {
		t.duplicateOf = group.targets[i]
		return nil
	}
	t.Selection, selection.group = selection, group
	group.targets, s.selectors = append(group.targets, t), append(s.selectors, t)
	if len(group.targets) == 1 {
		t.Resource = s.newResource(t, t.ID)
	}
	return nil
}

func parseSelection(selector *target.Selector) (*Selection, error) {
	selection := &Selection{members: map[target.ID]member{}}
	var err error
	if selector.Labels != "" {
		selection.Labels, err = labels.Parse(selector.Labels)
		if err != nil {
			return nil, fmt.Errorf("bad label selector: %w", err)
		}
	}
	if selector.Fields != "" {
		selection.Fields, err = fields.ParseSelector(selector.Fields)
		if err != nil {
			return nil, fmt.Errorf("bad field selector: %w", err)
		}
	}
	return selection, nil
}

// Matches gives the members and the state of the watch for each kind of a selector, if this resource stands for the
// selector itself. It gives nil for any other resource.
func (r *Resource) Matches(source func(*Target) evaluate.Access) []evaluate.Matches {
	if r.ID.Name != "" || r.Target.Selection == nil {
		return nil
	}
	var all []evaluate.Matches
	for _, t := range r.Target.Selection.group.targets {
		all = append(all, evaluate.Matches{
			Kind: t.ID.GroupKind.Kind, Source: source(t), Read: t.Selection.read, Count: len(t.Selection.members),
		})
	}
	return all
}

func (s *Set) replaceMembers(t *Target, found []*evaluate.Snapshot, now time.Time) {
	present := make(map[target.ID]bool, len(found))
	for _, snapshot := range found {
		present[snapshot.ID] = true
		s.join(t, snapshot, now)
	}
	for id := range t.Selection.members {
		if !present[id] {
			s.leave(t, id, now)
		}
	}
	t.Selection.read = true
	s.Enqueue(t.Selection.group.row())
}

func (s *Set) join(t *Target, snapshot *evaluate.Snapshot, now time.Time) {
	id, selection := snapshot.ID, t.Selection
	if s.skipOf(id) != "" {
		return
	}
	if snapshot.Discarded {
		s.leave(t, id, now)
		return
	}
	known, isMember := selection.members[id]
	selection.members[id] = member{snapshot: snapshot, late: known.late || !isMember && selection.read}
	s.Enqueue(selection.group.row())

	r := s.resources[id]
	if r == nil || r.Dropped {
		r = s.takeResource(t, id)
	}
	if r.Target == t {
		s.observe(r, snapshot, now)
	}
}

func (s *Set) leave(t *Target, id target.ID, now time.Time) {
	if _, isMember := t.Selection.members[id]; !isMember {
		return
	}
	// A member that has ended keeps its result. In a wait for deletion it stays too, since it may leave pods behind.
	r := s.resources[id]
	last := r.State.Snapshot()
	if r.Target == t && (t.Goal.Delete() || last != nil && last.Ended || s.isKept(r)) {
		s.observe(r, nil, now)
		return
	}
	s.removeMember(t, r, now)
}

// removeMember hands the resource on to another selector that matches it, if there is one.
func (s *Set) removeMember(t *Target, r *Resource, now time.Time) {
	delete(t.Selection.members, r.ID)
	s.Enqueue(t.Selection.group.row())
	if r.Target != t {
		return
	}
	s.drop(r)
	for _, other := range s.selectors {
		if m, isMember := other.Selection.members[r.ID]; isMember {
			s.join(other, m.snapshot, now)
		}
	}
}

// DropIfPassedThrough drops a member that came during a wait for deletion and has gone again, so that the set does
// not grow with the churn.
func (s *Set) DropIfPassedThrough(r *Resource, now time.Time) {
	t := r.Target
	if t.Selection != nil && t.Goal.Delete() && !r.Dropped && !r.IsPending() && t.Selection.members[r.ID].late {
		s.removeMember(t, r, now)
	}
}
