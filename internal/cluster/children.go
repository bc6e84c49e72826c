package cluster

import (
	"iter"
	"slices"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// watchForChild describes the watch that reads a child. A child with a manifest or a goal of its own needs the whole
// object. Any other child is judged from a snapshot that all users of the watch share.
func (c *Cache) watchForChild(t *targetset.Target) evaluate.Watch {
	w := evaluate.Watch{Kind: t.ID.GroupKind, Namespace: t.ID.Namespace, Keep: evaluate.Owned}
	if t.Role.IsFoundByOwner() {
		return w
	}
	w.Name, w.Keep, w.Detail = t.ID.Name, evaluate.All, c.Policy.DetailFor(&t.Spec)
	if hasOwnSpec(t) {
		w.Keep = evaluate.Objects
	}
	return w
}

func hasOwnSpec(t *targetset.Target) bool {
	return t.Manifest != nil || len(t.Target.Goal.For)+len(t.Target.Goal.FailOn) > 0 || t.InstallHook
}

// attach connects a child to the watch of its kind and namespace, which may be open already.
func (c *Cache) attach(t *targetset.Target) {
	if !t.Kind.GVK.Empty() { // It is attached already, under another manifest.
		c.detach(t)
	}
	kind := c.relatedKind(relatedKeyOf(c.watchForChild(t)), t.Version)
	if kind.standIn != nil {
		kind.decisive, kind.provesSuccess = true, true
		if !slices.Contains(kind.unplaced, t) {
			kind.unplaced = append(kind.unplaced, t)
		}
		if kind.standIn.State == evaluate.Synced {
			c.Set.Observe(t, nil, c.now)
		}
		return
	}
	t.Kind = kind.kind
	if !c.Set.Place(t) {
		return
	}
	kind.children[keyOf(t)] = append(kind.children[keyOf(t)], t)
	wanted := c.watchForChild(t)
	if kind.byName {
		c.ensureWatch(t.Resource, wanted)
	}
	if w := c.watchOf(wanted); w != nil && !w.SyncedAt.IsZero() {
		c.observeChild(kind, t, nil)
	}
}

// detach stops passing changes to a child that has been dropped, or that is about to be attached again.
func (c *Cache) detach(t *targetset.Target) {
	kind := c.related.kinds[relatedKeyOf(c.watchForChild(t))]
	if kind == nil {
		return
	}
	isChild, key := func(other *targetset.Target) bool { return other == t }, keyOf(t)
	kind.unplaced = slices.DeleteFunc(kind.unplaced, isChild)
	if kind.children[key] = slices.DeleteFunc(kind.children[key], isChild); len(kind.children[key]) == 0 {
		delete(kind.children, key)
	}
}

// renewChild asks again for the watch of a child that is wanted by name. It also records when the child's parents last
// acted, since a success needs a read of the child that began after that.
func (c *Cache) renewChild(r *targetset.Resource) {
	t := r.Target
	if !t.IsActive() || t.Kind.GVK.Empty() {
		return
	}
	wanted := c.watchForChild(t)
	if wanted.Name != "" {
		c.ensureWatch(r, wanted)
	}
	if w := c.watchOf(wanted); w != nil && t.Role.Counts() {
		terms, _ := r.TermsOfParents()
		w.neededSince = workload.Latest(w.neededSince, terms.Since)
	}
}

func (k *relatedKind) childrenIn(s scope) iter.Seq[*targetset.Target] {
	return func(yield func(*targetset.Target) bool) {
		for targets := range within(k.children, s) {
			for _, t := range targets {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// observeChild gives a child the stored version of its object. reread is the watch that has just listed it, or nil.
func (c *Cache) observeChild(k *relatedKind, t *targetset.Target, reread *watch) {
	object, known := k.objects[t.ID.Namespace][t.ID.Name], t.Resource.State.Snapshot()
	isKnown := object != nil && known != nil && known.ResourceVersion == object.resourceVersion
	switch {
	case object != nil && hasOwnSpec(t) && object.Object == nil: // A watch that keeps more is about to be opened.
	case reread != nil && isKnown && known.ResourceVersion != "":
	default:
		snapshot := c.snapshotOf(t, object)
		if reread != nil && snapshot != nil {
			c.checkForGap(reread, t.Resource, snapshot)
		}
		c.Set.Observe(t, snapshot, c.now)
	}
}

func (c *Cache) snapshotOf(t *targetset.Target, object *relatedObject) *evaluate.Snapshot {
	switch {
	case object == nil:
		return nil
	case object.Object != nil && (hasOwnSpec(t) || object.Snapshot == nil):
		return c.Policy.Reduce(&t.Spec, t.Kind, object.Object, c.skew())
	default:
		return object.Snapshot
	}
}
