// Package targetset knows which objects count in a wait: named targets, the members of selectors as they come and
// go, and the children of parents, less skips and duplicates. It neither reads nor judges.
//
// A [Target] is something asked for, and a [Resource] is one row that is evaluated. A named target has one resource.
// A selector has one for each member, and one of its own that stands in while it has too few.
package targetset

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/usage"
	"github.com/kwait/kwait/pkg/target"
)

// Target is something to wait for.
type Target struct {
	evaluate.Spec
	// Resource is the resource of a named target. For the first target of a selector it stands for the selector itself.
	Resource *Resource
	// Selection is set for a selector.
	Selection *Selection

	order       int
	duplicateOf *Target
}

// IsActive tells that the target is to be read.
func (t *Target) IsActive() bool {
	isDropped := t.Role != parent.Requested && t.Resource.Dropped
	return t.Skip == "" && t.duplicateOf == nil && t.Invalid == nil && !isDropped
}

// Original gives the first target that names the same object, which may be this one.
func (t *Target) Original() *Target {
	for t.duplicateOf != nil {
		t = t.duplicateOf
	}
	return t
}

// Set is the targets of one wait. One goroutine uses it.
type Set struct {
	// Targets are those requested, in their order.
	Targets []*Target
	// Invalid is the first reason why a requested target cannot be waited for.
	Invalid error
	// KeepFailures makes a resource that has failed stay as it is, for the diagnosis.
	KeepFailures bool
	// SkipChild may be nil.
	SkipChild func(target.ID) bool

	selectors []*Target
	named     map[target.ID]*Target
	// resources holds no children and no selector's own row.
	resources map[target.ID]*Resource
	children  map[childKey]*Resource
	queue     []*Resource
	goals     map[[2]string]*goal.Goal
	// made counts the targets, children too.
	made int
}

var errNoNamespace = errors.New("its kind is namespaced, so a namespace is needed")

// New makes the set of the requested targets, with all its resources in its queue. contexts are those that a target may
// name. The set keeps no reference to the slice of targets.
func New(targets []target.Target, contexts []string) *Set {
	s := &Set{
		Targets: make([]*Target, len(targets)), goals: map[[2]string]*goal.Goal{}, children: map[childKey]*Resource{},
		named: make(map[target.ID]*Target, len(targets)), resources: make(map[target.ID]*Resource, len(targets)),
	}
	groups := map[groupKey]*selectorGroup{}
	for i := range targets {
		t, err := s.newTarget(targets[i])
		s.Targets[i] = t
		switch {
		case !slices.Contains(contexts, t.ID.Context):
			err = fmt.Errorf("its context must be one of %q", contexts)
		case t.Skip != "":
			s.claimName(t)
			continue
		case err != nil:
		case t.Selector != nil:
			err = s.addSelector(t, groups)
		case t.ID.Name == "":
			err = errors.New("a name or a selector is needed")
		default:
			s.claimName(t)
		}
		if err != nil {
			s.reject(t, err)
		}
	}
	return s
}

// newTarget gives a target even along with the error for a bad goal. It compiles each distinct goal only once.
func (s *Set) newTarget(source target.Target) (*Target, error) {
	t := &Target{Spec: evaluate.Spec{Target: source}, order: s.made}
	t.ID.GroupKind = kinds.Successor(t.ID.GroupKind)
	s.made++

	key := [2]string{strings.Join(source.Goal.For, "\x00"), strings.Join(source.Goal.FailOn, "\x00")}
	var err error
	if s.goals[key] == nil {
		s.goals[key], err = goal.Compile(source.Goal)
	}
	t.Goal = s.goals[key]
	return t, err
}

// claimName gives a target its resource, unless an earlier one names the same object.
func (s *Set) claimName(t *Target) {
	t.duplicateOf = s.named[t.ID]
	if t.duplicateOf != nil {
		return
	}
	s.named[t.ID] = t
	if t.Skip == "" && t.Resource == nil {
		t.Resource = s.takeResource(t, t.ID)
	}
}

// skipOf gives the reason for which the user has skipped an object. A skip with no namespace holds in all of them, and
// one with no context in all clusters.
func (s *Set) skipOf(id target.ID) string {
	anywhere := target.ID{GroupKind: id.GroupKind, Name: id.Name}
	inContext, inNamespace := anywhere, anywhere
	inContext.Context, inNamespace.Namespace = id.Context, id.Namespace
	if named := cmp.Or(s.named[id], s.named[inContext], s.named[inNamespace], s.named[anywhere]); named != nil {
		return named.Skip
	}
	return ""
}

func (s *Set) reject(t *Target, err error) {
	// The command has checked its flags already, so this is for a Go program.
	t.Invalid = fmt.Errorf("%s: %w", t.ID, usage.InGo(err))
	if s.Invalid == nil && t.Role == parent.Requested {
		s.Invalid = t.Invalid
	}
	if t.Resource == nil {
		t.Resource = s.newResource(t, t.ID)
	}
	s.Enqueue(t.Resource)
}

// Canonicalize rewrites the IDs of targets whose Kind has just been set, with the cluster's spelling of the kind and no
// namespace if the kind has none. That may show two targets to be the same.
func (s *Set) Canonicalize(targets []*Target) {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool {
		return t.duplicateOf != nil || t.Invalid != nil
	})
	slices.SortFunc(targets, func(a, b *Target) int { return cmp.Compare(a.order, b.order) })
	for _, t := range targets {
		if s.named[t.ID] == t {
			delete(s.named, t.ID)
		}
	}
	for _, t := range targets {
		t.ID.GroupKind = t.Kind.GVK.GroupKind()
		if !t.Kind.Namespaced {
			t.ID.Namespace = ""
		}
		s.rename(t)
		if t.Selection == nil && t.Resource != nil && t.Kind.Namespaced && t.ID.Namespace == "" {
			s.reject(t, errNoNamespace)
		}
	}
}

// rename gives a requested target the resource that goes with its present ID.
func (s *Set) rename(t *Target) {
	if r := t.Resource; r != nil && r.Target == t && r.ID != t.ID {
		s.drop(r)
		t.Resource = nil
		if t.Selection != nil {
			t.Resource = s.newResource(t, t.ID)
		}
	}
	if t.Selection != nil {
		return
	}
	s.claimName(t)
	if t.duplicateOf != nil && t.Resource != nil {
		if t.Resource.Target == t {
			s.drop(t.Resource)
		}
		t.Resource = nil
	}
}

// ResourcesOf gives the resources that a target stands for at the moment, in no order.
func (s *Set) ResourcesOf(t *Target) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		if t.Resource != nil && !yield(t.Resource) {
			return
		}
		if t.Selection == nil {
			return
		}
		for id := range t.Selection.members {
			if r := s.resources[id]; r != nil && r.Target == t && !yield(r) {
				return
			}
		}
	}
}

// All gives every resource once.
func (s *Set) All() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		visited := map[*Resource]bool{}
		for _, t := range s.Targets {
			for r := range s.ResourcesOf(t) {
				if !r.walk(visited, yield) {
					return
				}
			}
		}
	}
}
