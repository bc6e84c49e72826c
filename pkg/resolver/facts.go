package resolver

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/pkg/status"
)

// anyPod is followed by the entries that find their pods by a selector.
var anyPod = diagnose.Key{Kind: diagnose.KindPod}

// scope is the facts of one namespace, and the entries to judge again when they change.
type scope struct {
	diagnose.Namespace
	followers map[diagnose.Key]map[*entry]struct{}
	// eventsRead tells that an event which is new from now on has just happened.
	eventsRead bool
}

type subscription struct {
	scope *scope
	key   diagnose.Key
}

func newSides() sides {
	s := sides{scopes: map[string]*scope{}, lostNodes: map[string]bool{}, lateBinding: map[string]bool{}}
	add := func(kind sideKind, gvk schema.GroupVersionKind, resource string, start func(*loop, *stream)) {
		s.kinds[kind] = &side{
			query: feed.Query{Kind: gvk, Resource: resource, Form: feed.Typed}, start: start,
			decisive: kind == sidePods || kind == sideReplicaSets, clusterScoped: kind == sideNodes || kind == sideStorageClasses,
			streams: map[string]*sideStream{}, requests: map[string][]map[string]string{},
		}
	}
	core, apps := corev1.SchemeGroupVersion, appsv1.SchemeGroupVersion
	add(sidePods, core.WithKind(diagnose.KindPod), "pods", tableFeed(diagnose.NewPod,
		func(s *scope) *diagnose.Table[*diagnose.Pod] { return &s.Pods }))
	add(sideReplicaSets, apps.WithKind(diagnose.KindReplicaSet), "replicasets", tableFeed(timeless(diagnose.NewReplicaSet),
		func(s *scope) *diagnose.Table[*diagnose.Revision] { return &s.ReplicaSets }))
	add(sideControllerRevisions, apps.WithKind("ControllerRevision"), "controllerrevisions", tableFeed(timeless(diagnose.NewControllerRevision),
		func(s *scope) *diagnose.Table[*diagnose.Revision] { return &s.ControllerRevisions }))
	add(sideEvents, core.WithKind("Event"), "events", tableFeed(diagnose.NewEvent,
		func(s *scope) *diagnose.Table[*diagnose.Event] { return &s.Events }))
	add(sideClaims, core.WithKind(diagnose.KindClaim), "persistentvolumeclaims", tableFeed(timeless(diagnose.NewClaim),
		func(s *scope) *diagnose.Table[*diagnose.Claim] { return &s.Claims }))
	add(sideNodes, core.WithKind("Node"), "nodes", flagFeed(s.lostNodes, func(node *corev1.Node) bool {
		return !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
	}))
	add(sideStorageClasses, storagev1.SchemeGroupVersion.WithKind("StorageClass"), "storageclasses", flagFeed(s.lateBinding, func(class *storagev1.StorageClass) bool {
		return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	}))
	return s
}

func (s *sides) scope(namespace string) *scope {
	if s.scopes[namespace] == nil {
		s.scopes[namespace] = &scope{followers: map[diagnose.Key]map[*entry]struct{}{}}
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

func (e *entry) subscribe(s *scope, key diagnose.Key) {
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

// typedObject is needed for a reader whose scheme lacks the kind.
func typedObject[O any](object client.Object) (*O, bool) {
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose {
		typed := new(O)
		return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, typed) == nil
	}
	typed, ok := any(object).(*O)
	return typed, ok
}

func timeless[O, T any](reduce func(O) T) func(O, diagnose.Skew) T {
	return func(object O, _ diagnose.Skew) T { return reduce(object) }
}

// fact is a pointer to a diagnose.Fact, where nil is an object that is of no interest.
type fact interface {
	comparable
	diagnose.Fact
}

// tableFeed keeps a table of each namespace up to date.
func tableFeed[O any, T fact](reduce func(*O, diagnose.Skew) T, table func(*scope) *diagnose.Table[T]) func(*loop, *stream) {
	return func(l *loop, s *stream) {
		wanted := l.namespaceFilter()
		keep := func(object client.Object) (reduced T, kept bool) {
			var none T
			if typed, ok := typedObject[O](object); ok && wanted(object.GetNamespace()) {
				reduced = reduce(typed, l.skew())
			}
			return reduced, reduced != none
		}
		startFeed(l, s, keep, func(update feed.Update[T]) {
			switch update.Type {
			case feed.Synced:
				replaceFacts(l, s, update.Items, table)
			case feed.Changed, feed.Deleted:
				for _, item := range update.Items {
					changeFact(l, item, update.Type == feed.Deleted, table)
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

func replaceFacts[T fact](l *loop, s *stream, items []T, table func(*scope) *diagnose.Table[T]) {
	for _, item := range items {
		namespace, _, _ := item.Place()
		l.dateEvent(l.sides.scope(namespace), item)
	}
	for _, covered := range l.sides.covered(s.side, s.query.Namespace) {
		*table(covered) = diagnose.Table[T]{}
		covered.eventsRead = covered.eventsRead || s.side == l.sides.kinds[sideEvents]
	}
	for _, item := range items {
		namespace, _, _ := item.Place()
		table(l.sides.scope(namespace)).Put(item)
	}
	l.touchReaders(s)
}

func changeFact[T fact](l *loop, item T, deleted bool, table func(*scope) *diagnose.Table[T]) {
	namespace, name, _ := item.Place()
	s := l.sides.scope(namespace)
	// It may have had another owner.
	if before, found := table(s).Get(name); found {
		l.touchLineage(s, before)
	}
	if deleted {
		table(s).Remove(name)
		return
	}
	l.dateEvent(s, item)
	table(s).Put(item)
	l.touchLineage(s, item)
}

func (l *loop) touchLineage(s *scope, item diagnose.Fact) {
	_, _, parent := item.Place()
	for _, key := range s.Lineage(parent) {
		touchAll(l, s.followers[key])
	}
	if _, isPod := item.(*diagnose.Pod); isPod || parent.Kind == diagnose.KindPod {
		touchAll(l, s.followers[anyPod])
	}
}

// dateEvent notes when an event was seen to happen, if that was during the wait.
func (l *loop) dateEvent(s *scope, item diagnose.Fact) {
	event, isEvent := item.(*diagnose.Event)
	if !isEvent {
		return
	}
	switch before, found := s.Events.Get(event.Name); {
	case found && before.Count == event.Count:
		event.Seen = before.Seen
	case s.eventsRead:
		event.Seen = l.now
	case !event.Last.Before(l.start):
		event.Seen = event.Last
	}
}

type flag struct {
	name string
	set  bool
}

// flagFeed keeps the names of the cluster-scoped objects that pass a test.
func flagFeed[O any](flags map[string]bool, test func(*O) bool) func(*loop, *stream) {
	return func(l *loop, s *stream) {
		keep := func(object client.Object) (flag, bool) {
			typed, ok := typedObject[O](object)
			return flag{object.GetName(), ok && test(typed)}, ok
		}
		startFeed(l, s, keep, func(update feed.Update[flag]) {
			changed := update.Type == feed.Synced
			if changed {
				clear(flags)
			} else if update.Err != nil {
				l.sideRefused(s, update.Err)
			}
			for _, item := range update.Items {
				set := item.set && update.Type != feed.Deleted
				changed, flags[item.name] = changed || flags[item.name] != set, set
			}
			if changed {
				l.touchReaders(s)
			}
		})
	}
}
