package cluster

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kinds"
)

// ownerIndex ties together the objects from the watches of Children and Links.
type ownerIndex struct {
	// owned is sorted by kind and name.
	owned map[types.UID][]*evaluate.Snapshot
	byUID map[types.UID]*evaluate.Snapshot
	// kinds are the custom kinds that have been seen as owners, by namespace.
	kinds map[string][]schema.GroupKind
}

func newOwnerIndex() ownerIndex {
	return ownerIndex{
		owned: map[types.UID][]*evaluate.Snapshot{}, byUID: map[types.UID]*evaluate.Snapshot{},
		kinds: map[string][]schema.GroupKind{},
	}
}

// OwnedBy gives the related objects with that owner, by kind and name.
func (c *Cache) OwnedBy(owner types.UID) []*evaluate.Snapshot { return c.related.owners.owned[owner] }

// OwnerKinds gives the custom kinds that own related objects in a namespace.
func (c *Cache) OwnerKinds(namespace string) []schema.GroupKind {
	return c.related.owners.kinds[namespace]
}

func compareSnapshots(a, b *evaluate.Snapshot) int {
	return cmp.Or(cmp.Compare(a.ID.GroupKind.Kind, b.ID.GroupKind.Kind), cmp.Compare(a.ID.Name, b.ID.Name))
}

// reindexOwners takes a change of one object. Either version may be nil.
func (c *Cache) reindexOwners(before, after *evaluate.Snapshot) {
	index := &c.related.owners
	if before != nil {
		c.enqueueOwners(before, evaluate.MaxDepth)
		index.remove(before)
	}
	if after == nil {
		return
	}
	index.add(after)
	c.enqueueOwners(after, evaluate.MaxDepth)

	namespace := after.ID.Namespace
	for _, owner := range after.Ownership.Owners {
		if kinds.IsBuiltInGroup(owner.Kind.Group) || slices.Contains(index.kinds[namespace], owner.Kind) {
			continue
		}
		// Any parent in the namespace may own an object of this kind.
		index.kinds[namespace] = append(index.kinds[namespace], owner.Kind)
		for subject, kind := range c.related.kinds {
			if subject.HoldsOwner() {
				kind.enqueueUsers(c, namespace)
			}
		}
	}
}

func (x *ownerIndex) add(s *evaluate.Snapshot) {
	x.byUID[s.UID] = s
	for _, owner := range s.Ownership.Owners {
		i, _ := slices.BinarySearchFunc(x.owned[owner.UID], s, compareSnapshots)
		x.owned[owner.UID] = slices.Insert(x.owned[owner.UID], i, s)
	}
}

func (x *ownerIndex) remove(s *evaluate.Snapshot) {
	if x.byUID[s.UID] == s {
		delete(x.byUID, s.UID)
	}
	for _, owner := range s.Ownership.Owners {
		siblings := x.owned[owner.UID]
		if i := slices.Index(siblings, s); i >= 0 {
			x.owned[owner.UID] = slices.Delete(siblings, i, i+1)
		}
		if len(x.owned[owner.UID]) == 0 {
			delete(x.owned, owner.UID)
		}
	}
}

// enqueueOwners has all that is above an object evaluated again, up to that many levels.
func (c *Cache) enqueueOwners(s *evaluate.Snapshot, levels int) {
	for _, owner := range s.Ownership.Owners {
		// A built-in owner is only a link. As a target it finds its pods itself.
		if !kinds.IsBuiltInGroup(owner.Kind.Group) {
			c.enqueueDependents(c.related.namespace(s.ID.Namespace), owner.Key)
		}
		if above := c.related.owners.byUID[owner.UID]; above != nil && levels > 1 {
			c.enqueueOwners(above, levels-1)
		}
	}
}
