package cluster

import (
	"math"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
)

const (
	// Related watches wait this long for the targets' first reads, so that one watch can serve them all.
	gatherFor = 500 * time.Millisecond
	// A watch is reopened with a wider label selector at most this many times. After that it has no selector.
	maxWidenings = 2
	// A watch of the whole cluster may read this many objects for each resource that asks for it. If there are more, each
	// namespace gets a watch of its own.
	objectsPerUser = 40
	// A watch of deployers may read this many times more unwanted objects than usual, since the other deployers near those
	// that are wanted often turn out to be their children.
	nestingAllowance = 5
)

// planRelated opens watches for the requests, and closes the watches of names that no resource wants any more.
func (c *Cache) planRelated() {
	isGathering := c.now.Sub(c.Start) < gatherFor
	for _, kind := range c.related.kinds {
		if !kind.needsPlan || kind.standIn != nil {
			continue
		}
		if isGathering && c.hasTargetWatchIn(evaluate.Syncing) {
			return
		}
		if kind.byName {
			c.planByName(kind)
		} else {
			c.planByLabels(kind)
		}
		kind.requests, kind.needsPlan = nil, false
	}
}

// planByLabels gives each namespace one watch, whose selector covers all the labels that are wanted there. Many
// namespaces share one watch of the whole cluster.
func (c *Cache) planByLabels(k *relatedKind) {
	requests := map[scope][]evaluate.Watch{}
	namespaces := len(k.watches)
	for _, wanted := range k.requests {
		s := scopeOf(wanted)
		if k.watches[s] == nil && requests[s] == nil {
			namespaces++
		}
		requests[s] = append(requests[s], wanted)
	}
	isWide := k.watches[scope{}] != nil || !k.kind.Namespaced
	if len(requests) > 0 && (isWide || namespaces > feed.FewNamespaces && k.ruledOut[scope{}] == 0) {
		requests = map[scope][]evaluate.Watch{{}: k.requests}
	}
	for s, wanted := range requests {
		query := feed.Query{Namespace: s.Namespace}
		if s.Namespace == "" && k.kind.Namespaced {
			for range k.usersIn(s) {
				query.MaxObjects += objectsPerUser
			}
		}
		c.openRelated(k, query, wanted)
	}
}

// planByName plans watches for all the names that are wanted, and opens those of them that a request needs.
func (c *Cache) planByName(k *relatedKind) {
	names := feed.Names{}
	for s := range k.users {
		names[s.Namespace] = append(names[s.Namespace], s.Name)
	}
	for s, w := range k.watches {
		isUsed := s == (scope{}) && len(names) > 0 || s.Name == "" && names[s.Namespace] != nil || k.users[s] != nil
		if !isUsed {
			w.close()
			delete(k.watches, s)
			k.replaceObjects(c, w.watch, nil)
		}
	}
	requests := slices.DeleteFunc(k.requests, func(wanted evaluate.Watch) bool { return k.users[scopeOf(wanted)] == nil })
	if len(requests) == 0 {
		return
	}

	var open func(queries []feed.Query, requests []evaluate.Watch)
	open = func(queries []feed.Query, requests []evaluate.Watch) {
		for _, query := range queries {
			s, count := query.Scope(), len(k.users)
			if s.Namespace != "" {
				count = len(names[s.Namespace])
			}
			wanted := slices.DeleteFunc(slices.Clone(requests), func(one evaluate.Watch) bool {
				return !covers(s, scopeOf(one)) || c.watchOf(one) != nil
			})
			switch wider := k.watchOver(s); {
			case len(wanted) == 0:
			case wider != nil: // That watch keeps too little of each object, so it is reopened.
				c.openRelated(k, feed.Query{Namespace: wider.query.Namespace, Name: wider.query.Name}, wanted)
			case count < k.ruledOut[s]:
				open(feed.Narrow(query, names), wanted)
			default:
				if parent.ListsChildren(k.groupKind) {
					query.MaxObjects *= nestingAllowance
				}
				c.openRelated(k, query, wanted)
			}
		}
	}
	open(feed.Plan(feed.Query{Kind: k.kind.GVK}, names), requests)
}

// openRelated replaces the watches within the query's scope by one, which reads all that they and the requests want.
func (c *Cache) openRelated(k *relatedKind, query feed.Query, requests []evaluate.Watch) {
	w, s := &relatedWatch{}, query.Scope()
	for _, narrower := range slices.Collect(within(k.watches, s)) {
		if narrower == nil {
			continue
		}
		w.keep, w.detail = w.keep|narrower.keep, max(w.detail, narrower.detail)
		w.labelSets = append(w.labelSets, narrower.labelSets...)
		if narrower.scope() == s {
			w.widenings = narrower.widenings + 1
		}
		narrower.close()
		delete(k.watches, narrower.scope())
		c.wake(&narrower.waiters)
	}
	for _, wanted := range requests {
		w.keep, w.detail = w.keep|wanted.Keep, max(w.detail, wanted.Detail)
		if !k.byName {
			w.labelSets = append(w.labelSets, wanted.Labels)
		}
	}
	if selector := workload.Covering(w.labelSets); !selector.Empty() && w.widenings <= maxWidenings {
		query.Labels = selector
	}
	if w.detail == evaluate.Typed && w.keep&(evaluate.Owned|evaluate.All) != 0 && c.Policy.HasUserJudgement(k.groupKind) {
		w.detail = evaluate.Unstructured
	}
	query.Kind, query.Resource, query.Form = k.kind.GVK, k.kind.Plural, forms[w.detail]
	keep, served := w.keep, k.kind
	w.watch = c.open(query, k, func(object client.Object) (item, bool) {
		kept := c.Policy.ReduceRelated(keep, served, object, c.skew())
		found := &relatedObject{kept, client.ObjectKeyFromObject(object), object.GetResourceVersion(), keep}
		// An object of which nothing is kept may have just lost its owner, so only a watch of facts can leave it out.
		return item{related: found}, kept.Fact != nil || keep != evaluate.Facts
	})
	k.watches[s] = w
}

// refused closes a wide watch so that narrower ones are planned. If there can be none, it marks the watch as forbidden.
func (k *relatedKind) refused(c *Cache, w *watch, update feed.Update[item]) {
	s := w.scope()
	switch {
	case update.Type == feed.KindGone:
		c.loseRelatedKind(k, update.Err)
	case k.byName && s.Name == "", s == scope{} && k.kind.Namespaced:
		k.ruledOut[s] = math.MaxInt
		if update.Type == feed.Crowded {
			k.ruledOut[s] = 2 * len(k.users)
		}
		w.close()
		delete(k.watches, s)
		k.enqueue(c, w) // The users will ask for a watch again.
	default:
		c.markTrouble(w, evaluate.Forbidden, update.Err)
		switch keep := k.watches[s].keep; {
		case !w.Persistent:
		case k.decisive && (k.byName || keep&(evaluate.Owned|evaluate.Links) != 0 && keep&evaluate.Facts == 0):
			c.noticeUnreadChildren(w)
		default:
			c.noticeForbiddenRelated()
		}
	}
}
