package cluster

import (
	"slices"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// namespace holds the facts about the pods, Events and other related objects of one namespace, and the resources to
// evaluate again when a fact changes.
type namespace struct {
	store      workload.Store
	owners     parent.Index
	dependents map[workload.Key]resourceSet
	// eventsRead tells that the Events have been listed, so any Event that is new from now on has just happened.
	eventsRead bool
}

func (r *related) namespace(name string) *namespace {
	if r.namespaces[name] == nil {
		r.namespaces[name] = &namespace{dependents: map[workload.Key]resourceSet{}}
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
		if subscribers := dependents[key]; !subscribers[resource] {
			subscribers.add(resource)
			dependents[key], r.subscriptions[resource] = subscribers, append(r.subscriptions[resource], key)
		}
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
		c.enqueueAll(n.dependents[key])
	}
}

// replaceFacts replaces the facts of one kind, in each namespace that the watch covers, with those of a full list.
func (c *Cache) replaceFacts(k *relatedKind, w *watch, items []item) {
	resource, _ := evaluate.FactsOf(k.groupKind)
	byNamespace := map[string][]workload.Object{}
	for name := range c.related.namespaces {
		if w.query.Namespace == "" && (name != "") == k.kind.Namespaced {
			byNamespace[name] = nil
		}
	}
	if w.query.Namespace != "" {
		byNamespace[w.query.Namespace] = nil
	}
	for _, item := range items {
		if fact := item.related.Fact; fact != nil {
			name, _ := fact.Location()
			c.dateEvent(c.related.namespace(name), fact)
			byNamespace[name] = append(byNamespace[name], fact)
		}
	}
	for name, facts := range byNamespace {
		n := c.related.namespace(name)
		n.store.Replace(resource, facts)
		n.eventsRead = n.eventsRead || resource == workload.Events
	}
	k.enqueue(c, w)
}

func (c *Cache) changeFact(k *relatedKind, w *watch, fact workload.Object, deleted bool) {
	name, _ := fact.Location()
	n := c.related.namespace(name)
	var keys []workload.Key
	if deleted {
		keys = n.store.Remove(fact)
	} else {
		c.dateEvent(n, fact)
		keys = n.store.Put(fact)
	}
	c.enqueueDependents(n, keys...)
	if !k.kind.Namespaced && slices.Contains(keys, workload.Key{Kind: k.groupKind.Kind}) {
		k.enqueue(c, w)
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
