package resolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kube"
)

const rediscoverAfter = 900 * time.Millisecond

// discovery is the state of the search for the targets' kinds.
type discovery struct {
	searches map[schema.GroupVersionKind]*search
	// within ends before the last read does, so that discovery can say why it failed.
	within  context.Context
	running bool
	last    time.Time
}

// search is one kind, as targets spell it. While the kind is not served, a
// stream with no feed stands in, and reading it again runs discovery.
type search struct {
	kind    schema.GroupVersionKind
	wants   []*want
	standIn *stream
	// stale tells that the kind was found before, and is gone since.
	stale bool
}

func (l *loop) searchFor(w *want) {
	key := w.ID.GroupKind.WithVersion(w.Version)
	s := l.discovery.searches[key]
	if s == nil {
		if l.discovery.searches == nil {
			l.discovery.searches = map[schema.GroupVersionKind]*search{}
		}
		s = &search{kind: key}
		s.standIn = &stream{search: s}
		l.discovery.searches[key] = s
	}
	s.wants = append(s.wants, w)
	if w.stream = s.standIn; w.Skip == "" {
		s.standIn.wants = append(s.standIn.wants, w)
		l.streams[s.standIn] = struct{}{}
	}
}

func (l *loop) tendDiscovery() {
	if l.now.Sub(l.discovery.last) >= rediscoverAfter {
		l.discover()
	}
}

// discover looks for the kinds that are not being read.
func (l *loop) discover() {
	first := l.discovery.last.IsZero()
	var searches []*search
	var kinds []schema.GroupVersionKind
	needed, stale := false, !first
	for _, s := range l.discovery.searches {
		_, missing := l.streams[s.standIn]
		// A skipped kind is looked up once, only to spell it right.
		if missing || first {
			searches, kinds = append(searches, s), append(kinds, s.kind)
			needed, stale = needed || missing, stale || s.stale
		}
	}
	if !needed || l.discovery.running {
		return
	}
	l.discovery.running, l.discovery.last = true, l.now
	go func() {
		findings, err := kube.Resolve(l.discovery.within, l.mapper, kinds, stale)
		l.post(func() {
			l.discovery.running, l.fatal = false, firstError(l.fatal, err)
			l.discovered(searches, findings)
		})
	}()
}

func (l *loop) discovered(searches []*search, findings []kube.Resolution) {
	var found []*want
	for i, s := range searches {
		switch err := findings[i].Err; {
		case err == nil:
			delete(l.streams, s.standIn)
			for _, w := range s.wants {
				w.kind = &findings[i].Kind
			}
			found = append(found, s.wants...)
		case meta.IsNoMatchError(err):
			s.standIn.synced(l.now, 0)
			l.sync(s.standIn, nil)
		case len(s.standIn.wants) > 0:
			l.broke(s.standIn, err)
		}
	}
	l.respell(found)
	for i, s := range searches {
		if findings[i].Err != nil || len(s.active()) == 0 {
			continue
		}
		if served := findings[i].Kind.GVK; s.kind.Version != "" && s.kind.Version != served.Version && !s.stale {
			l.say(fmt.Sprintf("the cluster does not serve %s %s; reading %s instead", s.kind.GroupVersion(), served.Kind, served.GroupVersion()))
		}
		l.readKind(s, findings[i].Kind)
	}
}

// respell gives wants the kind's own spelling and scope, which may show two to be the same.
func (l *loop) respell(wants []*want) {
	wants = slices.DeleteFunc(wants, func(w *want) bool { return w.repeats != nil || w.invalid != nil })
	slices.SortFunc(wants, func(a, b *want) int { return cmp.Compare(a.order, b.order) })
	for _, w := range wants {
		if l.named[w.ID] == w {
			delete(l.named, w.ID)
		}
	}
	for _, w := range wants {
		if w.ID.GroupKind = w.kind.GVK.GroupKind(); !w.kind.Namespaced {
			w.ID.Namespace = ""
		}
		if w.entry != nil && w.entry.want == w && (w.entry.id.GroupKind != w.ID.GroupKind || w.entry.id.Namespace != w.ID.Namespace) {
			l.drop(w.entry)
			if w.entry = nil; w.selection != nil {
				w.entry = l.newEntry(w, w.ID)
			}
		}
		if w.selection != nil {
			continue
		}
		if l.claimName(w); w.repeats != nil && w.entry != nil {
			if w.entry.want == w {
				l.drop(w.entry)
			}
			w.entry = nil
		}
		if w.entry != nil && w.kind.Namespaced && w.ID.Namespace == "" {
			l.reject(w, errors.New("its kind is namespaced, so a namespace is needed"))
		}
	}
}

// kindGone stops reading a kind whose CRD may have been deleted. Discovery will tell.
func (l *loop) kindGone(s *search, err error) {
	for open := range l.streams {
		if open.search == s {
			l.close(open)
		}
	}
	s.standIn, s.stale = &stream{search: s, wants: s.active()}, true
	for _, w := range s.standIn.wants {
		w.stream = s.standIn
	}
	s.standIn.fail(broken, err, l.now)
	l.streams[s.standIn] = struct{}{}
	l.tendDiscovery()
}

func (s *search) active() []*want {
	return slices.DeleteFunc(slices.Clone(s.wants), func(w *want) bool { return w.Skip != "" || w.repeats != nil || w.invalid != nil })
}
