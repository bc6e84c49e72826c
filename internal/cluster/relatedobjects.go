package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
)

// relatedObject is one version of a related object.
type relatedObject struct {
	evaluate.Kept
	key             scope
	resourceVersion string
	keep            evaluate.Keep
}

// isOnlyFact tells that a workload.Store has all that is kept of the object.
func (o *relatedObject) isOnlyFact() bool {
	return o.Snapshot == nil && o.Link == nil && o.Object == nil
}

// Snapshots gives the objects that a watch has read, sorted by name. Some may not match the wanted labels.
func (c *Cache) Snapshots(wanted evaluate.Watch) []*evaluate.Snapshot {
	kind := c.related.kinds[relatedKeyOf(wanted)]
	if kind == nil {
		return nil
	}
	objects, names := kind.objects[wanted.Namespace], []string{wanted.Name}
	if wanted.Name == "" {
		names = slices.Sorted(maps.Keys(objects))
	}
	var found []*evaluate.Snapshot
	for _, name := range names {
		if object := objects[name]; object != nil && object.Snapshot != nil {
			found = append(found, object.Snapshot)
		}
	}
	return found
}

func (k *relatedKind) replace(c *Cache, w *watch, items []item) {
	if k.watches[w.scope()].keep&evaluate.Facts != 0 {
		c.replaceFacts(k, w, items)
	}
	k.replaceObjects(c, w, items)
	for t := range k.childrenIn(w.scope()) {
		c.observeChild(k, t, w)
	}
}

func (k *relatedKind) replaceObjects(c *Cache, w *watch, items []item) {
	present := map[scope]bool{}
	for _, item := range items {
		if found := item.related; !found.isOnlyFact() {
			present[found.key] = true
			known := k.objects[found.key.Namespace][found.key.Name]
			if known == nil || known.resourceVersion != found.resourceVersion || known.keep != found.keep ||
				found.resourceVersion == "" {
				k.put(c, found.key, found)
			}
		}
	}
	for namespace, objects := range k.objects {
		if w.query.Namespace != "" && w.query.Namespace != namespace {
			continue
		}
		for _, known := range objects {
			if covers(w.scope(), known.key) && !present[known.key] {
				k.put(c, known.key, nil)
			}
		}
	}
}

func (k *relatedKind) change(c *Cache, w *watch, changed item, deleted bool) {
	found := changed.related
	if found.Fact != nil {
		c.changeFact(k, w, found.Fact, deleted)
	}
	if deleted || found.isOnlyFact() {
		k.put(c, found.key, nil)
	} else {
		k.put(c, found.key, found)
	}
	for _, t := range k.children[found.key] {
		switch snapshot := c.snapshotOf(t, found); {
		case !deleted:
			c.Set.Observe(t, snapshot, c.now)
		case snapshot != nil && !t.Role.IsFoundByOwner():
			c.Set.ObserveDeletion(t, snapshot, c.now)
		default:
			c.Set.Observe(t, nil, c.now)
		}
	}
}

// put stores a version of an object, or removes the object if after is nil, and queues the resources that use it.
func (k *relatedKind) put(c *Cache, key scope, after *relatedObject) {
	objects := k.objects[key.Namespace]
	before := objects[key.Name]
	switch {
	case before == nil && after == nil:
		return
	case after == nil:
		delete(objects, key.Name)
	case objects == nil:
		k.objects[key.Namespace] = map[string]*relatedObject{key.Name: after}
	default:
		objects[key.Name] = after
	}

	if cmp.Or(after, before).keep&evaluate.All != 0 {
		if !k.byName {
			key.Name = ""
		}
		c.enqueueAll(k.users[key])
	}
	if !k.byName {
		c.reindex(c.related.namespace(key.Namespace), before, after)
	}
}

// Owners gives the objects of a namespace that may be beneath a custom resource.
func (c *Cache) Owners(namespace string) *parent.Index { return &c.related.namespace(namespace).owners }

// reindex updates the index of owners for a change of one object, and queues its owners. Either version may be nil.
func (c *Cache) reindex(n *namespace, before, after *relatedObject) {
	kindsBefore := len(n.owners.OwnerKinds)
	enqueueOwners := func(link *parent.Object) {
		for _, owner := range n.owners.Ancestors(link) {
			// Only custom resources use the index. A built-in owner that is a target finds its pods by itself.
			if !kinds.IsBuiltInGroup(owner.Kind.Group) {
				c.enqueueDependents(n, workload.Key{Kind: owner.Kind.Kind, Name: owner.Name})
			}
		}
	}
	if before != nil && before.Link != nil {
		enqueueOwners(before.Link)
		n.owners.Remove(before.Link)
	}
	if after != nil && after.Link != nil {
		n.owners.Add(after.Link)
		enqueueOwners(after.Link)
	}
	// Any operator's resource in the namespace may own an object of a new kind.
	if len(n.owners.OwnerKinds) > kindsBefore {
		if workloads := c.related.kinds[relatedKey{groupKind: parent.WorkloadKinds[0]}]; workloads != nil {
			c.enqueueAll(workloads.users[scope{Namespace: cmp.Or(after, before).key.Namespace}])
		}
	}
}
