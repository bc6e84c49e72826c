package targetset

import (
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/pkg/target"
)

// childKey is a child as its parent names it. The resource's own ID may be spelled otherwise.
type childKey struct {
	id       target.ID
	role     evaluate.Role
	revision string
}

func keyOf(child *evaluate.Child) childKey { return childKey{child.ID, child.Role, child.Revision} }

// SetChildren makes a resource's children those given, and gives the targets of the new ones. The old are dropped.
func (s *Set) SetChildren(parent *Resource, children []evaluate.Child) []*Target {
	if len(children) == 0 && len(parent.children) == 0 {
		return nil
	}
	before := parent.children
	parent.children = make(map[childKey]*Resource, len(children))
	parent.Children = make([]*Resource, 0, len(children))
	var added []*Target
	for i := range children {
		key := keyOf(&children[i])
		if parent.children[key] != nil {
			continue
		}
		r := before[key]
		if r == nil {
			r = s.newChild(parent, &children[i])
			added = append(added, r.Target)
		}
		parent.adopt(key, r)
	}
	for key, r := range before {
		switch {
		case parent.children[key] != nil:
		case s.isKept(r) && !parent.Dropped:
			parent.adopt(key, r)
		default:
			s.drop(r)
		}
	}
	return added
}

func (r *Resource) adopt(key childKey, child *Resource) {
	r.children[key], r.Children = child, append(r.Children, child)
}

func (s *Set) newChild(parent *Resource, child *evaluate.Child) *Resource {
	t, err := s.newTarget(child.Target)
	t.Role = child.Role
	if s.SkipChild != nil && s.SkipChild(t.ID) {
		t.Skip = "skipped"
	}
	t.Resource = s.newResource(t, t.ID)
	t.Resource.Parent = parent
	if t.Skip == "" && err != nil {
		s.reject(t, err)
	}
	return t.Resource
}

// IsSkipped tells that a child is not to be waited for, by a marker of its own or because the user said so.
func (s *Set) IsSkipped(r *Resource) bool {
	return r.Parent != nil && (r.Target.Skip != "" || s.isSkipped(r.ID))
}

// Ancestors gives the parent first.
func (r *Resource) Ancestors() []target.ID {
	var ids []target.ID
	for ancestor := r.Parent; ancestor != nil; ancestor = ancestor.Parent {
		ids = append(ids, ancestor.ID)
	}
	return ids
}

// Child gives nil for one that the resource does not have.
func (r *Resource) Child(child *evaluate.Child) *Resource { return r.children[keyOf(child)] }

// ResultOf gives nil for a child that the resource does not have yet.
func (r *Resource) ResultOf(child *evaluate.Child) *evaluate.Result {
	if found := r.Child(child); found != nil {
		return &found.Result
	}
	return nil
}

func (r *Resource) depth() int {
	if r.Parent == nil {
		return 0
	}
	return r.Parent.depth() + 1
}

func (r *Resource) walk(yield func(*Resource) bool) bool {
	if !yield(r) {
		return false
	}
	for _, child := range r.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
