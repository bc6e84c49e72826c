package cluster

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/targetset"
)

var forms = [...]feed.Form{
	evaluate.Metadata: feed.Metadata, evaluate.Typed: feed.Typed, evaluate.Unstructured: feed.Unstructured,
}

// targetWatches are the watches of the targets' own objects, and the stand-ins for kinds that have not been found.
type targetWatches struct {
	watches  map[*watch]*targetReader
	byTarget map[*targetset.Target]*watch
}

// targetReader holds the targets of one watch: one selector, or some names of one kind.
type targetReader struct {
	search  *search
	targets []*targetset.Target
}

// Source gives the state of the watch that reads a target's own object.
func (c *Cache) Source(t *targetset.Target) evaluate.Access {
	if w := c.sourceOf(t); w != nil {
		return w.Access
	}
	return evaluate.Access{}
}

func (c *Cache) sourceOf(t *targetset.Target) *watch {
	if t.Role == parent.Requested {
		return c.targets.byTarget[t]
	}
	return c.watchOf(c.watchForChild(t))
}

func (c *Cache) assign(w *watch, reader *targetReader, targets ...*targetset.Target) {
	c.targets.watches[w] = reader
	reader.targets = append(reader.targets, targets...)
	for _, t := range targets {
		c.targets.byTarget[t] = w
	}
}

func (c *Cache) closeTargetWatch(w *watch) {
	w.close()
	delete(c.targets.watches, w)
}

// readKind opens the watches for some targets of a kind that has been found.
func (c *Cache) readKind(s *search, targets []*targetset.Target) {
	base := feed.Query{Kind: s.kind.GVK, Resource: s.kind.Plural}
	var named []*targetset.Target
	for _, t := range targets {
		form := forms[c.Policy.DetailFor(&t.Spec)]
		if t.Selection == nil {
			named, base.Form = append(named, t), max(base.Form, form)
			continue
		}
		query := base
		query.Form, query.Namespace = form, t.ID.Namespace
		query.Labels, query.Fields = t.Selection.Labels, t.Selection.Fields
		c.openTargetWatch(s, query, []*targetset.Target{t})
	}
	c.readNamed(s, feed.Plan(base, namesOf(named)), named)
}

func keyOf(t *targetset.Target) client.ObjectKey {
	return client.ObjectKey{Namespace: t.ID.Namespace, Name: t.ID.Name}
}

func namesOf(targets []*targetset.Target) feed.Names {
	names := feed.Names{}
	for _, t := range targets {
		names[t.ID.Namespace] = append(names[t.ID.Namespace], t.ID.Name)
	}
	return names
}

// readNamed shares out the targets among queries that together cover them.
func (c *Cache) readNamed(s *search, queries []feed.Query, targets []*targetset.Target) {
	index := make(map[client.ObjectKey]int, len(queries))
	for i, query := range queries {
		index[query.Scope()] = i
	}
	shares := make([][]*targetset.Target, len(queries))
	for _, t := range targets {
		for _, key := range []client.ObjectKey{keyOf(t), {Namespace: t.ID.Namespace}, {}} {
			if i, covers := index[key]; covers {
				shares[i] = append(shares[i], t)
				break
			}
		}
	}
	for i, query := range queries {
		c.openTargetWatch(s, query, shares[i])
	}
}

func (c *Cache) openTargetWatch(s *search, query feed.Query, targets []*targetset.Target) {
	index := make(map[client.ObjectKey]*targetset.Target, len(targets))
	for _, t := range targets {
		index[keyOf(t)] = t
	}
	first, kind := targets[0], s.kind
	selects := first.Selection != nil
	keep := func(object client.Object) (item, bool) {
		t := first
		if !selects {
			t = index[client.ObjectKeyFromObject(object)]
		}
		if t == nil {
			return item{}, false
		}
		return item{target: t, snapshot: c.Policy.Reduce(&t.Spec, kind, object, c.skew())}, true
	}
	reader := &targetReader{search: s}
	c.assign(c.open(query, reader, keep), reader, targets...)
}

func (r *targetReader) replace(c *Cache, w *watch, items []item) {
	found := make(map[*targetset.Target][]*evaluate.Snapshot, len(r.targets))
	for _, item := range items {
		found[item.target] = append(found[item.target], item.snapshot)
		c.checkForGap(w, c.Set.Holder(item.target, item.snapshot), item.snapshot)
	}
	for _, t := range r.targets {
		if t.IsActive() {
			c.Set.Replace(t, found[t], c.now)
		}
	}
}

func (r *targetReader) change(c *Cache, _ *watch, changed item, deleted bool) {
	switch {
	case !changed.target.IsActive():
	case deleted:
		c.Set.ObserveDeletion(changed.target, changed.snapshot, c.now)
	default:
		c.Set.Observe(changed.target, changed.snapshot, c.now)
	}
}

// refused replaces the watch by smaller ones, if there are any.
func (r *targetReader) refused(c *Cache, w *watch, update feed.Update[item]) {
	if update.Type == feed.KindGone {
		c.loseKind(r.search, update.Err)
		return
	}
	// The watch of Helm's records has no search, and cannot be narrowed.
	if targets := r.targets; r.search != nil && targets[0].Selection == nil {
		if queries := feed.Narrow(w.query, namesOf(targets)); len(queries) > 0 {
			c.closeTargetWatch(w)
			c.readNamed(r.search, queries, targets)
			return
		}
	}
	c.markTrouble(w, evaluate.Forbidden, update.Err)
}

func (r *targetReader) enqueue(c *Cache, _ *watch) {
	for _, t := range r.targets {
		c.Set.EnqueueTarget(t)
	}
}

func (r *targetReader) hasPending(*watch) bool {
	return slices.ContainsFunc(r.targets, func(t *targetset.Target) bool {
		return t.IsActive() && (t.Selection != nil || !t.Resource.Result.IsCurrent())
	})
}

// isRequested tells that the watch reads targets that the user gave.
func (w *watch) isRequested() bool {
	_, readsTargets := w.reader.(*targetReader)
	return readsTargets
}

// isNeeded tells that there can be no verdict without the watch.
func (c *Cache) isNeeded(w *watch) bool {
	r, readsTargets := w.reader.(*targetReader)
	return readsTargets && slices.ContainsFunc(r.targets, func(t *targetset.Target) bool {
		return !c.Policy.MayAssumeExistence(&t.Spec)
	})
}
