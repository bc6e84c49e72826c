package cluster

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

const (
	// Related watches wait this long for the targets' first reads, so that one watch can serve them all.
	gatherFor = 500 * time.Millisecond
	// A watch is opened again for more labels this often, and then for all objects.
	maxWidenings = 2
	// One watch of the whole cluster may bring this many objects for each that is asked for. Past that, each
	// namespace gets its own.
	objectsPerRequest = 40
)

// related is the objects that are read for the sake of the targets. Each read may be refused.
type related struct {
	kinds      map[evaluate.Subject]*relatedKind
	namespaces map[string]*namespace
	// subscriptions are the keys that each resource depends on, in the namespace of its facts.
	subscriptions map[*targetset.Resource][]workload.Key
	owners        ownerIndex
	// requested tells that some kind has requests.
	requested bool
}

func newRelated() related {
	return related{
		kinds: map[evaluate.Subject]*relatedKind{}, namespaces: map[string]*namespace{},
		subscriptions: map[*targetset.Resource][]workload.Key{}, owners: newOwnerIndex(),
	}
}

// relatedKind is the reading of one subject.
type relatedKind struct {
	subject evaluate.Subject
	kind    evaluate.Kind
	// unresolved is how it stands until discovery has found the kind, and nil from then on.
	unresolved *evaluate.Access

	// watches are by namespace, or there is one for all under "".
	watches map[string]*relatedWatch
	// requests are the labels, by namespace, that no watch covers yet.
	requests map[string][]map[string]string
	// users are by namespace, each with whether a verdict of its has depended on the kind.
	users map[string]map[*targetset.Resource]bool
	// decisive tells that any verdict has.
	decisive bool
	// byNamespaceOnly tells that a watch of the whole cluster was refused or crowded.
	byNamespaceOnly bool

	snapshots snapshotStore
}

type relatedWatch struct {
	*watch
	labelSets []map[string]string
	widenings int
}

// Access gives how a watch stands that has been asked for, or is about to be.
func (c *Cache) Access(wanted evaluate.Watch) evaluate.Access {
	kind := c.related.kinds[wanted.Subject]
	switch {
	case kind == nil:
		return evaluate.Access{}
	case kind.unresolved != nil:
		return *kind.unresolved
	}
	if w := kind.covering(wanted); w != nil {
		return w.Access
	}
	return evaluate.Access{}
}

func (k *relatedKind) watchFor(namespace string) *relatedWatch {
	return cmp.Or(k.watches[""], k.watches[namespace])
}

// covering gives the watch that brings all that is wanted, or that shows it to be forbidden, or nil.
func (k *relatedKind) covering(wanted evaluate.Watch) *relatedWatch {
	w := k.watchFor(wanted.Namespace)
	if w == nil || w.State == evaluate.Forbidden || w.query.Labels == nil {
		return w
	}
	if w.query.Labels.Matches(labels.Set(wanted.Labels)) {
		return w
	}
	return nil
}

func (c *Cache) ensureWatch(r *targetset.Resource, wanted evaluate.Watch) {
	kind := c.related.kinds[wanted.Subject]
	if kind == nil {
		kind = c.newRelatedKind(wanted.Subject)
	}
	if kind.users[wanted.Namespace] == nil {
		kind.users[wanted.Namespace] = map[*targetset.Resource]bool{}
	}
	users := kind.users[wanted.Namespace]
	users[r] = users[r] || !wanted.ExplainsOnly
	kind.decisive = kind.decisive || !wanted.ExplainsOnly

	switch w := kind.covering(wanted); {
	case kind.unresolved != nil && kind.unresolved.State != evaluate.Syncing:
	case w == nil:
		kind.requests[wanted.Namespace] = append(kind.requests[wanted.Namespace], wanted.Labels)
		c.related.requested = true
	case !wanted.SyncSince.IsZero():
		c.syncFor(r, w.watch, wanted.SyncSince)
	}
}

func (c *Cache) newRelatedKind(subject evaluate.Subject) *relatedKind {
	kind := &relatedKind{
		subject: subject, watches: map[string]*relatedWatch{}, requests: map[string][]map[string]string{},
		users: map[string]map[*targetset.Resource]bool{},
	}
	c.related.kinds[subject] = kind
	if subject.Keep == evaluate.Facts {
		info := subject.Resource.Info()
		kind.kind = evaluate.Kind{GVK: info.GVK, Plural: info.Plural, Namespaced: info.Namespaced}
	} else {
		c.resolveRelated(kind)
	}
	return kind
}

type relatedKindUpdate struct {
	kind *relatedKind
	kube.Resolution
}

func (c *Cache) resolveRelated(kind *relatedKind) {
	kind.unresolved = &evaluate.Access{Subject: kind.subject.Kind.String()}
	go func() {
		ctx, cancel := c.discoveryContext()
		defer cancel()
		c.send(relatedKindUpdate{kind, kube.ResolveMore(ctx, c.Client.Mapper(), kind.subject.Kind.WithVersion(""))})
	}()
}

func (u relatedKindUpdate) applyTo(c *Cache) {
	kind := u.kind
	switch {
	case u.Err == nil:
		kind.kind, kind.unresolved = KindOf(u.Kind), nil
		c.related.requested = true
		return
	case meta.IsNoMatchError(u.Err):
		kind.unresolved.State, kind.unresolved.KindMissing = evaluate.Synced, true
	default:
		kind.unresolved.State, kind.unresolved.Err, kind.unresolved.Persistent = evaluate.Failing, u.Err, true
	}
	clear(kind.requests)
	kind.enqueueUsers(c, "")
}

// retryRelatedKinds looks up again the kinds for which discovery has failed.
func (c *Cache) retryRelatedKinds() {
	for _, kind := range c.related.kinds {
		if kind.unresolved != nil && kind.unresolved.State == evaluate.Failing {
			c.resolveRelated(kind)
			kind.enqueueUsers(c, "")
		}
	}
}

// openRelated opens watches for the requests.
func (c *Cache) openRelated() {
	if !c.related.requested {
		return
	}
	for w := range c.targets.watches {
		if w.State == evaluate.Syncing && c.now.Sub(c.Start) < gatherFor {
			return
		}
	}
	c.related.requested = false
	for _, kind := range c.related.kinds {
		if kind.unresolved != nil || len(kind.requests) == 0 {
			continue
		}
		if kind.isBetterClusterWide() {
			kind.mergeNamespaces()
		}
		for namespace, labelSets := range kind.requests {
			c.openRelatedWatch(kind, namespace, labelSets)
		}
		clear(kind.requests)
	}
}

func (k *relatedKind) isBetterClusterWide() bool {
	if k.watches[""] != nil || !k.kind.Namespaced {
		return true
	}
	namespaces := len(k.watches)
	for namespace := range k.requests {
		if k.watches[namespace] == nil {
			namespaces++
		}
	}
	return namespaces > feed.FewNamespaces && !k.byNamespaceOnly
}

// mergeNamespaces turns the watches and requests of many namespaces into one request for all.
func (k *relatedKind) mergeNamespaces() {
	var labelSets []map[string]string
	for _, requested := range k.requests {
		labelSets = append(labelSets, requested...)
	}
	for namespace, w := range k.watches {
		if namespace != "" {
			labelSets = append(labelSets, w.labelSets...)
			w.close()
			delete(k.watches, namespace)
		}
	}
	k.requests = map[string][]map[string]string{"": labelSets}
}

func (c *Cache) openRelatedWatch(kind *relatedKind, namespace string, labelSets []map[string]string) {
	w := &relatedWatch{labelSets: labelSets}
	if narrower := kind.watches[namespace]; narrower != nil {
		narrower.close()
		w.labelSets, w.widenings = slices.Concat(narrower.labelSets, labelSets), narrower.widenings+1
	}
	query := feed.Query{Kind: kind.kind.GVK, Resource: kind.kind.Plural, Namespace: namespace}
	if selector := workload.Covering(w.labelSets); !selector.Empty() && w.widenings <= maxWidenings {
		query.Labels = selector
	}
	if namespace == "" && kind.kind.Namespaced {
		for _, users := range kind.users {
			query.MaxObjects += int64(objectsPerRequest * len(users))
		}
	}
	if kind.subject.Keep == evaluate.Facts {
		w.watch = c.openFacts(kind, query)
	} else {
		w.watch = c.openSnapshots(kind, query)
	}
	kind.watches[namespace] = w
}

// refused falls back from all namespaces to each, and otherwise does without.
func (k *relatedKind) refused(c *Cache, w *watch, update feed.Update[item]) {
	if w.query.Namespace == "" && k.kind.Namespaced {
		k.byNamespaceOnly = true
		w.close()
		delete(k.watches, "")
		k.enqueueUsers(c, "")
		return
	}
	c.markTrouble(w, evaluate.Forbidden, update.Err)
	switch {
	case update.Type == feed.KindGone:
		w.Persistent = true
	case k.subject.HoldsOwner():
		c.noticeUnreadChildren(w)
	case w.Persistent:
		c.noticeForbiddenRelated()
	}
}

func (k *relatedKind) enqueue(c *Cache, w *watch) {
	k.enqueueUsers(c, w.query.Namespace)
	for t := range k.snapshots.attachedIn(w.query.Namespace) {
		c.Set.EnqueueTarget(t)
	}
}

// enqueueUsers is for one namespace, or with "" for all.
func (k *relatedKind) enqueueUsers(c *Cache, in string) {
	for namespace, users := range k.users {
		if in != "" && in != namespace {
			continue
		}
		for r := range users {
			c.Set.Enqueue(r)
		}
	}
}

func (k *relatedKind) hasPending(w *watch) bool {
	// Events and nodes are many, and a pass comes of their absence or of a trouble that lasts.
	if k.subject.Keep == evaluate.Facts && !k.subject.Resource.Info().FindsPods {
		return false
	}
	for namespace, users := range k.users {
		if w.query.Namespace != "" && w.query.Namespace != namespace {
			continue
		}
		for r, decisive := range users {
			if decisive && r.IsPending() {
				return true
			}
		}
	}
	return false
}

func (r *related) release(resource *targetset.Resource) {
	for _, kind := range r.kinds {
		for _, users := range kind.users {
			delete(users, resource)
		}
	}
	r.unsubscribe(resource)
}
