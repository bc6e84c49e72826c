package resolver

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// anyPod is followed by the entries that find their pods by a selector.
var anyPod = workload.Pods.Key()

// scope is the facts of one namespace, and the entries to judge again when they change.
type scope struct {
	workload.Store
	followers map[workload.Key]map[*entry]struct{}
	// eventsRead tells that an event which is new from now on has just happened.
	eventsRead bool
}

type subscription struct {
	scope *scope
	key   workload.Key
}

func newSides() sides {
	s := sides{scopes: map[string]*scope{}}
	for kind := range workload.NumResources {
		info := kind.Info()
		s.kinds[kind] = &side{
			query: feed.Query{Kind: info.GVK, Resource: info.Plural, Form: feed.Typed}, start: storeFeed(kind),
			decisive: kind == sidePods || kind == sideReplicaSets, clusterScoped: !info.Namespaced,
			streams: map[string]*sideStream{}, requests: map[string][]map[string]string{},
		}
	}
	return s
}

func (s *sides) scope(namespace string) *scope {
	if s.scopes[namespace] == nil {
		s.scopes[namespace] = &scope{followers: map[workload.Key]map[*entry]struct{}{}}
	}
	return s.scopes[namespace]
}

func (s *scope) awaitsPods() bool {
	for _, followers := range s.followers {
		for e := range followers {
			if e.followsPods && e.result.Status != status.Current {
				return true
			}
		}
	}
	return false
}

// scopeName is where the entry's facts are. The events of cluster-scoped objects go to "default".
func (e *entry) scopeName() string { return cmp.Or(e.id.Namespace, metav1.NamespaceDefault) }

func (j *judge) scope() *scope { return j.loop.sides.scope(j.scopeName()) }

func (e *entry) subscribe(s *scope, key workload.Key) {
	if _, subscribed := s.followers[key][e]; subscribed {
		return
	}
	if s.followers[key] == nil {
		s.followers[key] = map[*entry]struct{}{}
	}
	s.followers[key][e], e.follows = struct{}{}, append(e.follows, subscription{s, key})
}

func (l *loop) unfollow(e *entry) {
	for _, s := range e.follows {
		if delete(s.scope.followers[s.key], e); len(s.scope.followers[s.key]) == 0 {
			delete(s.scope.followers, s.key)
		}
	}
	e.follows = nil
}

// touchFollowers is for a change to a whole stream, of one namespace or with "" of all.
func (l *loop) touchFollowers(side *side, namespace string) {
	for _, s := range l.sides.covered(side, namespace) {
		for _, followers := range s.followers {
			touchAll(l, followers)
		}
	}
}

func (s *sides) covered(side *side, namespace string) []*scope {
	if namespace == "" && !side.clusterScoped {
		return slices.Collect(maps.Values(s.scopes))
	}
	return []*scope{s.scope(namespace)}
}

// storeFeed keeps the store of each namespace up to date.
func storeFeed(kind sideKind) func(*loop, *stream) {
	return func(l *loop, s *stream) {
		wanted := l.namespaceFilter()
		keep := func(object client.Object) (reduced workload.Object, kept bool) {
			if s.side.clusterScoped || wanted(object.GetNamespace()) {
				reduced = kind.Reduce(object, l.skew())
			}
			return reduced, reduced != nil
		}
		startFeed(l, s, keep, func(update feed.Update[workload.Object]) {
			switch update.Type {
			case feed.Synced:
				l.replaceFacts(s, kind, update.Items)
			case feed.Changed, feed.Deleted:
				for _, item := range update.Items {
					l.changeFact(item, update.Type == feed.Deleted)
				}
			default:
				l.sideRefused(s, update.Err)
			}
		})
	}
}

// namespaceFilter tells, in any goroutine, whether a namespace can have a target.
func (l *loop) namespaceFilter() func(string) bool {
	if l.namespaces == nil {
		l.namespaces = map[string]bool{metav1.NamespaceDefault: true}
		for _, w := range l.wants {
			l.namespaces[w.ID.Namespace] = l.namespaces[w.ID.Namespace] || w.ID.Namespace != "" || w.selection != nil
		}
	}
	namespaces := l.namespaces
	return func(namespace string) bool { return namespaces[namespace] || namespaces[""] }
}

func (l *loop) replaceFacts(s *stream, kind sideKind, items []workload.Object) {
	byScope := map[*scope][]workload.Object{}
	for _, item := range items {
		namespace, _ := item.Location()
		scope := l.sides.scope(namespace)
		l.dateEvent(scope, item)
		byScope[scope] = append(byScope[scope], item)
	}
	for _, covered := range l.sides.covered(s.side, s.query.Namespace) {
		covered.Replace(kind, byScope[covered])
		covered.eventsRead = covered.eventsRead || kind == sideEvents
	}
	l.touchReaders(s)
}

func (l *loop) changeFact(item workload.Object, deleted bool) {
	namespace, _ := item.Location()
	s := l.sides.scope(namespace)
	change := s.Put
	if deleted {
		change = s.Remove
	}
	l.dateEvent(s, item)
	for _, key := range change(item) {
		touchAll(l, s.followers[key])
	}
}

// dateEvent notes when an event was seen to happen, if that was during the wait.
func (l *loop) dateEvent(s *scope, item workload.Object) {
	event, isEvent := item.(*workload.Event)
	if !isEvent {
		return
	}
	switch before := s.Event(event.Name); {
	case before != nil && before.Count == event.Count:
		event.Seen = before.Seen
	case s.eventsRead:
		event.Seen = l.now
	case !event.Last.Before(l.start):
		event.Seen = event.Last
	}
}
