package cluster

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// namespace is the facts of one namespace, and the resources to evaluate again when they change.
type namespace struct {
	store      workload.Store
	dependents map[workload.Key]map[*targetset.Resource]struct{}
	// eventsRead tells that an event which is new from now on has just happened.
	eventsRead bool
}

func (r *related) namespace(name string) *namespace {
	if r.namespaces[name] == nil {
		r.namespaces[name] = &namespace{dependents: map[workload.Key]map[*targetset.Resource]struct{}{}}
	}
	return r.namespaces[name]
}

// Store gives the facts of a namespace, or with "" those of the cluster.
func (c *Cache) Store(namespace string) *workload.Store { return &c.related.namespace(namespace).store }

func (r *related) subscribe(resource *targetset.Resource, keys []workload.Key) {
	if len(keys) == 0 {
		return
	}
	dependents := r.namespace(evaluate.FactsNamespace(resource.ID)).dependents
	for _, key := range keys {
		if _, subscribed := dependents[key][resource]; subscribed {
			continue
		}
		if dependents[key] == nil {
			dependents[key] = map[*targetset.Resource]struct{}{}
		}
		dependents[key][resource] = struct{}{}
		r.subscriptions[resource] = append(r.subscriptions[resource], key)
	}
}

func (r *related) unsubscribe(resource *targetset.Resource) {
	for _, key := range r.subscriptions[resource] {
		dependents := r.namespace(evaluate.FactsNamespace(resource.ID)).dependents
		delete(dependents[key], resource)
		if len(dependents[key]) == 0 {
			delete(dependents, key)
		}
	}
	delete(r.subscriptions, resource)
}

func (c *Cache) enqueueDependents(n *namespace, keys ...workload.Key) {
	for _, key := range keys {
		for r := range n.dependents[key] {
			c.Set.Enqueue(r)
		}
	}
}

// factReader keeps the stores up to date with one kind.
type factReader struct{ *relatedKind }

func (c *Cache) openFacts(kind *relatedKind, query feed.Query) *watch {
	resource := kind.subject.Resource
	query.Form = feed.Typed
	if resource.Info().MetadataOnly {
		query.Form = feed.Metadata
	}
	return c.open(query, factReader{kind}, func(object client.Object) (item, bool) {
		fact := resource.Reduce(object, c.skew())
		return item{fact: fact}, fact != nil
	})
}

func (r factReader) replace(c *Cache, w *watch, items []item) {
	byNamespace := map[string][]workload.Object{}
	for name := range c.related.namespaces {
		if w.query.Namespace == "" && (name != "") == r.kind.Namespaced {
			byNamespace[name] = nil
		}
	}
	if w.query.Namespace != "" {
		byNamespace[w.query.Namespace] = nil
	}
	for _, item := range items {
		name, _ := item.fact.Location()
		c.dateEvent(c.related.namespace(name), item.fact)
		byNamespace[name] = append(byNamespace[name], item.fact)
	}
	for name, facts := range byNamespace {
		n := c.related.namespace(name)
		n.store.Replace(r.subject.Resource, facts)
		n.eventsRead = n.eventsRead || r.subject.Resource == workload.Events
	}
	r.enqueue(c, w)
}

func (r factReader) change(c *Cache, w *watch, changed item, deleted bool) {
	name, _ := changed.fact.Location()
	n := c.related.namespace(name)
	var keys []workload.Key
	if deleted {
		keys = n.store.Remove(changed.fact)
	} else {
		c.dateEvent(n, changed.fact)
		keys = n.store.Put(changed.fact)
	}
	c.enqueueDependents(n, keys...)
	if !r.kind.Namespaced && slices.Contains(keys, r.subject.Resource.Key()) {
		r.enqueue(c, w)
	}
}

// dateEvent notes when an event was seen to happen, if that was during the wait.
func (c *Cache) dateEvent(n *namespace, fact workload.Object) {
	event, isEvent := fact.(*workload.Event)
	if !isEvent {
		return
	}
	switch before := n.store.Event(event.Name); {
	case before != nil && before.Count == event.Count:
		event.Seen = before.Seen
	case n.eventsRead:
		event.Seen = c.now
	case !event.Last.Before(c.Start):
		event.Seen = event.Last
	}
}
