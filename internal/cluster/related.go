package cluster

import (
	"cmp"
	"iter"
	"maps"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// related holds the objects that are read for the sake of the targets: their children, pods, Events and so on. Each
// object is read once, however many resources ask for it, and the cluster may refuse any of these reads.
type related struct {
	kinds      map[relatedKey]*relatedKind
	namespaces map[string]*namespace
	// subscriptions are the keys that each resource depends on, in the namespace of its facts.
	subscriptions map[*targetset.Resource][]workload.Key
	// uses are the objects that each resource has asked for by name.
	uses map[*targetset.Resource][]use
}

// relatedKey sets apart the objects of a kind that are wanted by name. Their watches have no label selector, and can
// be narrowed to single names.
type relatedKey struct {
	groupKind schema.GroupKind
	byName    bool
}

// scope is a name in a namespace. With no name it is the whole namespace, and with neither the whole cluster.
type scope = client.ObjectKey

func covers(wide, narrow scope) bool {
	return wide == scope{} || wide.Namespace == narrow.Namespace && (wide.Name == "" || wide.Name == narrow.Name)
}

type use struct {
	kind  *relatedKind
	scope scope
}

func newRelated() related {
	return related{
		kinds: map[relatedKey]*relatedKind{}, namespaces: map[string]*namespace{},
		subscriptions: map[*targetset.Resource][]workload.Key{}, uses: map[*targetset.Resource][]use{},
	}
}

// relatedKind holds the watches of one related kind, the resources that use them, and the objects that they have read.
type relatedKind struct {
	relatedKey
	version string
	kind    evaluate.Kind
	// standIn is a watch with no feed, which has the state of discovery. It is nil once the kind has been found.
	standIn     *watch
	isResolving bool
	// unplaced are the children that wait for discovery, which tells whether they have a namespace.
	unplaced []*targetset.Target

	// watches have scopes that do not overlap.
	watches map[scope]*relatedWatch
	// requests are the needs that no watch covers yet.
	requests []evaluate.Watch
	// needsPlan tells that there are requests, or that a watch may have lost its last user.
	needsPlan bool
	// ruledOut has the scopes whose watch was refused or crowded. A scope is tried again once that many names are wanted.
	ruledOut map[scope]int

	// users are the resources that have asked for each scope. The value is true if the resource's verdict, and not only
	// its explanation, has depended on the kind.
	users map[scope]map[*targetset.Resource]bool
	// decisive tells that some verdict has depended on the kind, and provesSuccess that a success can rest on its
	// snapshots.
	decisive, provesSuccess bool

	// objects are by namespace and name.
	objects  map[string]map[string]*relatedObject
	children map[scope][]*targetset.Target
}

type relatedWatch struct {
	*watch
	keep   evaluate.Keep
	detail evaluate.Detail
	// labelSets are the labels that the users want, and widenings counts how often the watch was reopened to want more.
	labelSets []map[string]string
	widenings int
}

func (w *watch) scope() scope { return w.query.Scope() }

func scopeOf(wanted evaluate.Watch) scope {
	return scope{Namespace: wanted.Namespace, Name: wanted.Name}
}

func relatedKeyOf(wanted evaluate.Watch) relatedKey {
	return relatedKey{wanted.Kind, wanted.Name != ""}
}

// Access gives the state of the watch that serves a need. The state is Syncing if there is no such watch yet.
func (c *Cache) Access(wanted evaluate.Watch) evaluate.Access {
	if w := c.watchOf(wanted); w != nil {
		return w.Access
	}
	return evaluate.Access{}
}

// watchOf gives the watch that reads all that is wanted, or the one whose state says why that cannot be read. It gives
// nil if there is neither.
func (c *Cache) watchOf(wanted evaluate.Watch) *watch {
	kind := c.related.kinds[relatedKeyOf(wanted)]
	switch {
	case kind == nil:
		return nil
	case kind.standIn != nil:
		return kind.standIn
	}
	w := kind.watchOver(scopeOf(wanted))
	if w == nil {
		return nil
	}
	hasLabels := w.query.Labels == nil || w.query.Labels.Matches(labels.Set(wanted.Labels))
	if w.State == evaluate.Forbidden || hasLabels && wanted.Keep&^w.keep == 0 && wanted.Detail <= w.detail {
		return w.watch
	}
	return nil
}

// watchOver gives the watch whose scope includes s, or nil.
func (k *relatedKind) watchOver(s scope) *relatedWatch {
	return cmp.Or(k.watches[scope{}], k.watches[scope{Namespace: s.Namespace}], k.watches[s])
}

func (c *Cache) ensureWatch(r *targetset.Resource, wanted evaluate.Watch) {
	kind, s := c.relatedKind(relatedKeyOf(wanted), ""), scopeOf(wanted)
	if kind.users[s] == nil {
		kind.users[s] = map[*targetset.Resource]bool{}
	}
	decisive, isUser := kind.users[s][r]
	if !isUser && kind.byName {
		c.related.uses[r] = append(c.related.uses[r], use{kind, s})
	}
	kind.users[s][r] = decisive || !wanted.ExplainsOnly
	if !wanted.ExplainsOnly {
		kind.decisive = true
		kind.provesSuccess = kind.provesSuccess || wanted.Keep&^(evaluate.Facts|evaluate.Links) != 0
	}

	switch w := c.watchOf(wanted); {
	case w == nil, w == kind.standIn && w.State == evaluate.Syncing:
		// Thousands of resources in a namespace ask for the very same watch.
		if n := len(kind.requests); n == 0 || !asksTheSame(kind.requests[n-1], wanted) {
			kind.requests, kind.needsPlan = append(kind.requests, wanted), true
		}
	case wanted.Confirms:
		w.confirms = true
	case !wanted.SyncSince.IsZero():
		c.syncFor(r, w, wanted.SyncSince)
	}
}

func asksTheSame(a, b evaluate.Watch) bool {
	return scopeOf(a) == scopeOf(b) && a.Keep == b.Keep && a.Detail == b.Detail && maps.Equal(a.Labels, b.Labels)
}

func (c *Cache) relatedKind(key relatedKey, version string) *relatedKind {
	if kind := c.related.kinds[key]; kind != nil {
		return kind
	}
	kind := &relatedKind{
		relatedKey: key, version: version, watches: map[scope]*relatedWatch{}, ruledOut: map[scope]int{},
		users: map[scope]map[*targetset.Resource]bool{}, children: map[scope][]*targetset.Target{},
		objects: map[string]map[string]*relatedObject{},
	}
	c.related.kinds[key] = kind
	if resource, isKnown := evaluate.FactsOf(key.groupKind); isKnown {
		info := resource.Info()
		kind.kind = c.kindOf(kube.Kind{GVK: info.GVK, Plural: info.Plural, Namespaced: info.Namespaced, HasStatus: true})
	} else {
		kind.useStandIn()
		c.resolveRelated([]*relatedKind{kind}, false)
	}
	return kind
}

// enqueue has all that depends on the watch evaluated again.
func (k *relatedKind) enqueue(c *Cache, w *watch) {
	for r := range k.usersIn(w.scope()) {
		c.Set.Enqueue(r)
	}
	for t := range k.childrenIn(w.scope()) {
		c.Set.EnqueueTarget(t)
	}
	for _, t := range k.unplaced {
		c.Set.EnqueueTarget(t)
	}
}

// within gives the values of a map whose scopes lie within wide. For a single name it gives one value, which may be
// zero.
func within[V any](all map[scope]V, wide scope) iter.Seq[V] {
	return func(yield func(V) bool) {
		if wide.Name != "" {
			yield(all[wide])
			return
		}
		for s, value := range all {
			if covers(wide, s) && !yield(value) {
				return
			}
		}
	}
}

// usersIn gives the users within a scope, each with whether its verdict has depended on the kind.
func (k *relatedKind) usersIn(s scope) iter.Seq2[*targetset.Resource, bool] {
	return func(yield func(*targetset.Resource, bool) bool) {
		for users := range within(k.users, s) {
			for r, decisive := range users {
				if !yield(r, decisive) {
					return
				}
			}
		}
	}
}

func (k *relatedKind) hasPending(w *watch) bool {
	// Events, Nodes and the other kinds that lead to no pods can have many objects, so they are not listed again.
	if resource, hasFacts := evaluate.FactsOf(k.groupKind); hasFacts && !k.byName && !resource.Info().FindsPods {
		return false
	}
	for r, decisive := range k.usersIn(w.scope()) {
		// A child that its parent has yet to write is hidden, so it is not pending, but its write must still be noticed.
		if decisive && (r.IsPending() || k.byName && !r.Result.IsCurrent()) {
			return true
		}
	}
	for t := range k.childrenIn(w.scope()) {
		// Even a child that only explains its parent can pause the grace period of other resources.
		if t.Resource.Result.Effect.Holds {
			return true
		}
	}
	return false
}

func (r *related) release(resource *targetset.Resource) {
	for _, u := range r.uses[resource] {
		delete(u.kind.users[u.scope], resource)
		if len(u.kind.users[u.scope]) == 0 {
			delete(u.kind.users, u.scope)
			u.kind.needsPlan = true
		}
	}
	delete(r.uses, resource)
	for _, kind := range r.kinds {
		if !kind.byName {
			for _, users := range kind.users {
				delete(users, resource)
			}
		}
	}
	r.unsubscribe(resource)
}
