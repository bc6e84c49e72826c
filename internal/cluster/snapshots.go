package cluster

import (
	"iter"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/targetset"
)

// snapshotStore holds the related objects of one subject, by namespace and name.
type snapshotStore struct {
	objects map[string]map[string]*evaluate.Snapshot
	// attached are the children that these objects are read for.
	attached map[client.ObjectKey][]*targetset.Target
}

// attachedIn is for one namespace, or with "" for all.
func (s *snapshotStore) attachedIn(namespace string) iter.Seq[*targetset.Target] {
	return func(yield func(*targetset.Target) bool) {
		for key, targets := range s.attached {
			for _, t := range targets {
				if (namespace == "" || namespace == key.Namespace) && !yield(t) {
					return
				}
			}
		}
	}
}

// Snapshots gives what a watch has brought, by name. That may be more than its labels ask for.
func (c *Cache) Snapshots(wanted evaluate.Watch) []*evaluate.Snapshot {
	kind := c.related.kinds[wanted.Subject]
	if kind == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(kind.snapshots.objects[wanted.Namespace]), compareSnapshots)
}

func subjectOf(child *targetset.Target) evaluate.Subject {
	return evaluate.Subject{Keep: evaluate.Children, Kind: child.ID.GroupKind}
}

// attach has a child served by the watch that found it.
func (c *Cache) attach(t *targetset.Target) {
	kind := c.related.kinds[subjectOf(t)]
	if kind.snapshots.attached == nil {
		kind.snapshots.attached = map[client.ObjectKey][]*targetset.Target{}
	}
	t.Kind = kind.kind
	kind.snapshots.attached[keyOf(t)] = append(kind.snapshots.attached[keyOf(t)], t)
	c.Set.Observe(t, kind.snapshots.objects[t.ID.Namespace][t.ID.Name], c.now)
}

func (c *Cache) detach(t *targetset.Target) {
	attached, key := c.related.kinds[subjectOf(t)].snapshots.attached, keyOf(t)
	attached[key] = slices.DeleteFunc(attached[key], func(other *targetset.Target) bool { return other == t })
	if len(attached[key]) == 0 {
		delete(attached, key)
	}
}

// snapshotReader keeps the snapshots of one subject up to date.
type snapshotReader struct{ *relatedKind }

func (c *Cache) openSnapshots(kind *relatedKind, query feed.Query) *watch {
	keep, served := kind.subject.Keep, kind.kind
	switch groupKind := served.GVK.GroupKind(); {
	case keep == evaluate.Links:
		query.Form = feed.Metadata
	case kinds.IsBuiltInGroup(groupKind.Group) && !c.Policy.HasUserJudgement(groupKind):
		query.Form = feed.Typed
	default:
		query.Form = feed.Unstructured
	}
	return c.open(query, snapshotReader{kind}, func(object client.Object) (item, bool) {
		snapshot := c.Policy.ReduceRelated(keep, served, object, c.skew())
		return item{snapshot: snapshot}, snapshot != nil
	})
}

func (r snapshotReader) replace(c *Cache, w *watch, items []item) {
	present := make(map[client.ObjectKey]bool, len(items))
	for _, item := range items {
		id := item.snapshot.ID
		present[client.ObjectKey{Namespace: id.Namespace, Name: id.Name}] = true
		known := r.snapshots.objects[id.Namespace][id.Name]
		if known == nil || known.ResourceVersion != item.snapshot.ResourceVersion || known.ResourceVersion == "" {
			r.change(c, w, item, false)
		}
	}
	for namespace, objects := range r.snapshots.objects {
		if w.query.Namespace != "" && w.query.Namespace != namespace {
			continue
		}
		for name, known := range objects {
			if !present[client.ObjectKey{Namespace: namespace, Name: name}] {
				r.change(c, w, item{snapshot: known}, true)
			}
		}
	}
}

func (r snapshotReader) change(c *Cache, _ *watch, changed item, deleted bool) {
	snapshot, id := changed.snapshot, changed.snapshot.ID
	if r.snapshots.objects == nil {
		r.snapshots.objects = map[string]map[string]*evaluate.Snapshot{}
	}
	if r.snapshots.objects[id.Namespace] == nil {
		r.snapshots.objects[id.Namespace] = map[string]*evaluate.Snapshot{}
	}
	objects := r.snapshots.objects[id.Namespace]
	before, after := objects[id.Name], snapshot
	if deleted {
		after = nil
		delete(objects, id.Name)
	} else {
		objects[id.Name] = snapshot
	}

	if r.subject.Keep == evaluate.All {
		r.enqueueUsers(c, id.Namespace)
	} else {
		c.reindexOwners(before, after)
	}
	for _, t := range r.snapshots.attached[client.ObjectKey{Namespace: id.Namespace, Name: id.Name}] {
		c.Set.Observe(t, after, c.now)
	}
}
