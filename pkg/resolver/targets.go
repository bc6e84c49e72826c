package resolver

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/status"
)

var errMissedChange = errors.New("the watch missed a change; a proxy may be holding back its events")

// readKind opens the streams for the targets of a kind that has been found.
func (l *loop) readKind(s *search, kind kube.Kind) {
	base := feed.Query{Kind: kind.GVK, Resource: kind.Plural}
	var named []*want
	for _, w := range s.active() {
		if w.selection == nil {
			named, base.Form = append(named, w), max(base.Form, l.options.formFor(w))
			continue
		}
		query := base
		query.Form, query.Namespace, query.Labels, query.Fields = l.options.formFor(w), w.ID.Namespace, w.selection.labels, w.selection.fields
		l.readTargets(&stream{query: query, search: s, wants: []*want{w}})
	}
	if len(named) > 0 {
		l.readNamed(s, feed.Plan(base, namesOf(named)), named)
	}
}

func namesOf(wants []*want) feed.Names {
	names := feed.Names{}
	for _, w := range wants {
		names[w.ID.Namespace] = append(names[w.ID.Namespace], w.ID.Name)
	}
	return names
}

// readNamed shares out the wants among queries that together cover them.
func (l *loop) readNamed(s *search, queries []feed.Query, wants []*want) {
	streams := make(map[client.ObjectKey]*stream, len(queries))
	for _, query := range queries {
		streams[client.ObjectKey{Namespace: query.Namespace, Name: query.Name}] = &stream{query: query, search: s}
	}
	for _, w := range wants {
		for _, key := range []client.ObjectKey{{Namespace: w.ID.Namespace, Name: w.ID.Name}, {Namespace: w.ID.Namespace}, {}} {
			if covering := streams[key]; covering != nil {
				covering.wants = append(covering.wants, w)
				break
			}
		}
	}
	for _, covering := range streams {
		l.readTargets(covering)
	}
}

func (l *loop) readTargets(s *stream) {
	l.streams[s] = struct{}{}
	index := make(map[client.ObjectKey]*want, len(s.wants))
	for _, w := range s.wants {
		w.stream, index[client.ObjectKey{Namespace: w.ID.Namespace, Name: w.ID.Name}] = s, w
	}
	first, kind := s.wants[0], *s.wants[0].kind
	selects := first.selection != nil
	keep := func(object client.Object) (*observation, bool) {
		w := first
		if !selects {
			if w = index[client.ObjectKeyFromObject(object)]; w == nil {
				return nil, false
			}
		}
		return l.look(w, kind, object), true
	}
	startFeed(l, s, keep, func(update feed.Update[*observation]) { l.apply(s, update) })
}

func (l *loop) apply(s *stream, update feed.Update[*observation]) {
	switch update.Type {
	case feed.Synced:
		if s.suspected && hasUnseenChange(update.Items) {
			l.noticeTrouble(s, errMissedChange)
		}
		s.suspected = false
		l.sync(s, update.Items)
	case feed.Changed, feed.Deleted:
		for _, seen := range update.Items {
			l.change(seen, update.Type == feed.Deleted)
		}
	case feed.KindGone:
		l.kindGone(s.search, update.Err)
	default:
		l.narrow(s, update.Err)
	}
}

// hasUnseenChange tells whether a read has a version of an object that the watch did not send.
func hasUnseenChange(items []*observation) bool {
	return slices.ContainsFunc(items, func(seen *observation) bool {
		w := seen.want
		if w.selection != nil {
			known := w.selection.members[w.memberID(seen)]
			return known != nil && known.version != seen.version
		}
		known := w.entry.seen
		return !w.entry.life.gone && (known == nil || !known.ended && known.version != seen.version)
	})
}

func (l *loop) change(seen *observation, deleted bool) {
	w := seen.want
	if w.selection != nil {
		if l.join(w, seen); deleted {
			l.leave(w, w.memberID(seen))
		}
		return
	}
	// The last state counts: a Job may end and be deleted in one step.
	if l.observe(w.entry, seen); deleted {
		l.observe(w.entry, nil)
		w.entry.noteJobDeleted()
	}
}

// sync applies a whole read: what it does not have is absent.
func (l *loop) sync(s *stream, items []*observation) {
	present := make(map[*want]*observation, len(s.wants))
	for _, seen := range items {
		present[seen.want] = seen
	}
	for _, w := range s.wants {
		if w.selection != nil {
			l.syncMembers(w, items)
		} else {
			l.observe(w.entry, present[w])
		}
	}
}

// narrow replaces a stream that was refused or crowded by smaller ones, if there are any.
func (l *loop) narrow(s *stream, refusal error) {
	if s.wants[0].selection == nil {
		if queries := feed.Narrow(s.query, namesOf(s.wants)); len(queries) > 0 {
			l.close(s)
			l.readNamed(s.search, queries, s.wants)
			return
		}
	}
	for _, w := range s.wants {
		w.unreadPasses = l.options.onlyHasToExist(w)
	}
	s.fail(refused, refusal, l.now)
	l.touchReaders(s)
}

// onlyHasToExist tells whether existing is all that could be learnt by reading the object.
func (o Options) onlyHasToExist(w *want) bool {
	m, kind := w.Manifest, w.ID.GroupKind
	switch {
	case o.Strict || o.StatusFunc != nil || w.selection != nil || !w.goal.Ready() || w.goal.NeedsFields():
		return false
	case m != nil && (m.ServiceAccountToken || len(m.Labels)+len(m.Annotations)+len(m.Images) > 0):
		return false
	case kinds.IsBuiltInGroup(kind.Group):
		return kinds.OnlyExists(kind) && !o.Rules.HasUserRule(kind)
	}
	// A custom kind passes with no status only if a rule says that it has none.
	blank := &unstructured.Unstructured{}
	blank.SetGroupVersionKind(w.kind.GVK)
	verdict, err := status.Compute(blank, status.Options{Rules: o.Rules})
	return err == nil && verdict.Status == status.Current && verdict.Basis == status.BasisExists
}
