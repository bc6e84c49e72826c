package targetset

import (
	"cmp"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

// The resources form a graph with no cycles. A child is one resource however many parents list it.

// childKey identifies a child as its parents name it. The resource's own ID loses its namespace if its kind has none.
type childKey struct {
	id   target.ID
	role parent.Role
	run  string
}

func keyOf(child *parent.Child) childKey { return childKey{child.ID, child.Role, child.Run} }

// link leads from a child to one of the parents that list it.
type link struct {
	parent       *Resource
	skipIfAbsent string
	later        bool
	// since is when the parent was first seen to list the child by name.
	since time.Time
}

// SetChildren gives a resource the children that its evaluation has listed. It returns the targets that are new to the
// set or have a new manifest.
func (s *Set) SetChildren(r *Resource, needs *evaluate.Needs, now time.Time) (added []*Target) {
	children, terms := needs.Children, needs.Terms
	if len(children) == 0 && r.family == nil {
		return nil
	}
	r.family = cmp.Or(r.family, &family{})
	f := r.family
	if !needs.ListsChildren && !r.Dropped {
		children, terms = f.listed, evaluate.Terms{Dormant: true}
	}
	if !f.terms.Equal(&terms) {
		f.terms = terms
		for _, child := range r.Children {
			s.Enqueue(child)
		}
	}
	// Most evaluations of a parent give the very same slice as before, which belongs to its snapshot.
	if len(children) > 0 && len(children) == len(f.listed) && &children[0] == &f.listed[0] {
		return nil
	}

	before := f.children
	f.listed, f.children, r.Children = children, make(map[childKey]*Resource, len(children)), nil
	for i := range children {
		child, key := &children[i], keyOf(&children[i])
		if f.children[key] != nil {
			continue
		}
		switch known := s.children[key]; {
		case known == nil:
			s.children[key] = s.newChild(r, child)
			added = append(added, s.children[key].Target)
		case known.Target.Manifest != child.Manifest: // Helm's record has changed, as when it was applied.
			known.Target.Manifest = child.Manifest
			added = append(added, known.Target)
		}
		f.children[key], r.Children = s.children[key], append(r.Children, s.children[key])
		l := link{parent: r, skipIfAbsent: child.SkipIfAbsent, later: child.Later}
		if !child.Role.IsFoundByOwner() {
			l.since = now
		}
		s.setLink(s.children[key], l)
	}
	for key, child := range before {
		switch {
		case f.children[key] != nil:
		case s.isKept(child) && !r.Dropped:
			f.children[key], r.Children = child, append(r.Children, child)
		default:
			s.unlink(r, child, key)
		}
	}
	return added
}

func (s *Set) newChild(of *Resource, child *parent.Child) *Resource {
	t, err := s.newTarget(child.Target)
	t.Role = child.Role
	if s.SkipChild != nil && s.SkipChild(t.ID) {
		t.Skip = "skipped"
	}
	t.Resource = s.newResource(t, t.ID)
	t.Resource.depth, t.Resource.Origin = of.depth+1, of.Origin
	if t.Skip == "" && err != nil {
		s.reject(t, err)
	}
	return t.Resource
}

func (s *Set) setLink(child *Resource, l link) {
	switch i := slices.IndexFunc(child.links, func(known link) bool { return known.parent == l.parent }); {
	case i < 0:
		child.links = append(child.links, l)
		s.Enqueue(l.parent) // The child may have its result already.
	case child.links[i].skipIfAbsent == l.skipIfAbsent && child.links[i].later == l.later:
		return
	default:
		child.links[i].skipIfAbsent, child.links[i].later = l.skipIfAbsent, l.later
	}
	s.linksChanged(child)
}

func (s *Set) unlink(r, child *Resource, key childKey) {
	child.links = slices.DeleteFunc(child.links, func(l link) bool { return l.parent == r })
	if len(child.links) == 0 {
		delete(s.children, key)
		s.drop(child)
		return
	}
	s.linksChanged(child)
	// A resource never lists its own ancestors. Those beneath the child have lost some, which may now become children.
	child.walk(map[*Resource]bool{}, func(beneath *Resource) bool {
		s.Enqueue(beneath)
		return true
	})
}

// linksChanged lets a child be absent only if all of its parents do.
func (s *Set) linksChanged(child *Resource) {
	skip := child.links[0].skipIfAbsent
	for _, l := range child.links {
		skip = min(skip, l.skipIfAbsent)
	}
	child.Target.SkipIfAbsent = skip
	s.Enqueue(child)
}

// Place drops the namespace of a child whose Kind has just turned out to be cluster-scoped, and rejects one that lacks
// a namespace that it needs. It reports whether the child is to be read.
func (s *Set) Place(t *Target) bool {
	switch {
	case !t.Kind.Namespaced:
		t.ID.Namespace, t.Resource.ID.Namespace = "", ""
	case t.ID.Namespace == "":
		s.reject(t, errNoNamespace)
	}
	return t.IsActive()
}

// SkipReason says why a child is not to be waited for, by a marker of its own or because the user said so. It is empty
// for all other resources.
func (s *Set) SkipReason(r *Resource) string {
	if !r.IsChild() {
		return ""
	}
	return cmp.Or(r.Target.Skip, s.skipOf(r.ID))
}

// IsChild is false for a resource that the user has asked for.
func (r *Resource) IsChild() bool { return r.Target.Role != parent.Requested }

// EnqueueParents has all that list the resource evaluated again.
func (s *Set) EnqueueParents(r *Resource) {
	for _, l := range r.links {
		s.Enqueue(l.parent)
	}
}

// TermsOfParents gives what the parents ask of a child, and whether all of them start it later than its siblings.
func (r *Resource) TermsOfParents() (terms evaluate.Terms, later bool) {
	for i, l := range r.links {
		if i == 0 {
			terms, later = l.parent.family.terms, l.later
		} else {
			terms, later = terms.And(l.parent.family.terms), later && l.later
		}
		terms.Since = workload.Latest(terms.Since, l.since)
	}
	return terms, later
}

// Ancestors gives all the resources above this one.
func (r *Resource) Ancestors() map[target.ID]bool {
	if len(r.links) == 0 {
		return nil
	}
	ids, visited := map[target.ID]bool{}, map[*Resource]bool{}
	var climb func(*Resource)
	climb = func(from *Resource) {
		for _, l := range from.links {
			if !visited[l.parent] {
				visited[l.parent], ids[l.parent.ID] = true, true
				climb(l.parent)
			}
		}
	}
	climb(r)
	return ids
}

// Child gives the resource for a child that this one lists, or nil.
func (r *Resource) Child(child *parent.Child) *Resource {
	if r.family == nil {
		return nil
	}
	return r.family.children[keyOf(child)]
}

// ResultOf gives nil for a child that the resource does not have yet.
func (r *Resource) ResultOf(child *parent.Child) *evaluate.Result {
	if found := r.Child(child); found != nil {
		return &found.Result
	}
	return nil
}

// walk visits the resource and all beneath it that have not been visited.
func (r *Resource) walk(visited map[*Resource]bool, yield func(*Resource) bool) bool {
	if r.IsChild() {
		if visited[r] {
			return true
		}
		visited[r] = true
	}
	if !yield(r) {
		return false
	}
	for _, child := range r.Children {
		if !child.walk(visited, yield) {
			return false
		}
	}
	return true
}
