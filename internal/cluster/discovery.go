package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
)

const rediscoverAfter = 900 * time.Millisecond

type discovery struct {
	searches map[schema.GroupVersionKind]*search
	// hasNew tells that a kind has yet to be looked up at all.
	hasNew, running bool
	// began is when the last lookup did.
	began time.Time
}

func newDiscovery() discovery { return discovery{searches: map[schema.GroupVersionKind]*search{}} }

// search is one kind, as targets spell it.
type search struct {
	asked schema.GroupVersionKind
	// kind is how the cluster serves it, if found.
	kind  evaluate.Kind
	found bool
	// tried tells that it has been looked up before.
	tried bool
	// waiting are the targets that have no watch of their own yet. Until the kind is found the active ones have a
	// stand-in, a watch with no feed, and to read that again is to look the kind up again.
	waiting []*targetset.Target
	standIn *watch
}

type discoveryUpdate struct {
	searches    []*search
	resolutions []kube.Resolution
	began       time.Time
	// err means that the cluster was never reached.
	err error
}

// search has a target read once its kind is found. A skipped target is looked up only to spell it right.
func (c *Cache) search(t *targetset.Target) {
	asked := t.ID.GroupKind.WithVersion(t.Version)
	s := c.discovery.searches[asked]
	if s == nil {
		s = &search{asked: asked}
		c.discovery.searches[asked], c.discovery.hasNew = s, true
	}
	s.waiting = append(s.waiting, t)
	if s.found || !t.IsActive() {
		return
	}
	c.useStandIn(s, t)
	if s.standIn.State == evaluate.Synced {
		c.Set.Replace(t, nil, c.now)
	}
}

func (c *Cache) useStandIn(s *search, targets ...*targetset.Target) {
	reader := c.targets.watches[s.standIn]
	if reader == nil {
		reader = &targetReader{search: s}
		s.standIn = &watch{reader: reader, Access: evaluate.Access{Subject: "the cluster's list of kinds", KindMissing: true}}
	}
	c.assign(s.standIn, reader, targets...)
}

func (s *search) isMissed() bool { return !s.found && s.standIn != nil && !s.standIn.closed }

func (c *Cache) rediscoverIfDue() {
	if c.now.Sub(c.discovery.began) >= rediscoverAfter {
		c.discover()
	}
}

// discover looks up the kinds that are not being read.
func (c *Cache) discover() {
	if c.discovery.running {
		return
	}
	update := discoveryUpdate{began: c.now}
	var kinds []schema.GroupVersionKind
	needed, refresh := false, false
	for _, s := range c.discovery.searches {
		if s.isMissed() || !s.tried {
			update.searches, kinds = append(update.searches, s), append(kinds, s.asked)
			needed, refresh = needed || s.isMissed(), refresh || s.tried
		}
	}
	c.discovery.hasNew = false
	if !needed {
		return
	}
	c.discovery.running, c.discovery.began = true, c.now
	go func() {
		ctx, cancel := c.discoveryContext()
		defer cancel()
		update.resolutions, update.err = kube.Resolve(ctx, c.Client.Mapper(), kinds, refresh)
		c.send(update)
	}()
}

// discoveryContext may be called from any goroutine.
func (c *Cache) discoveryContext() (context.Context, context.CancelFunc) {
	if c.DiscoverBy.IsZero() {
		return context.WithCancel(c.ctx)
	}
	return context.WithDeadline(c.ctx, c.DiscoverBy)
}

func (u discoveryUpdate) applyTo(c *Cache) {
	c.discovery.running = false
	c.setFatal(u.err)
	for i, s := range u.searches {
		resolution := u.resolutions[i]
		s.tried = true
		switch {
		case resolution.Err == nil:
			c.foundKind(s, c.kindOf(resolution.Kind))
		case !s.isMissed():
		case meta.IsNoMatchError(resolution.Err):
			s.standIn.reader.replace(c, s.standIn, nil)
			c.markSynced(s.standIn, u.began)
			c.discovery.hasNew = c.discovery.hasNew || !s.standIn.syncAskedAt.IsZero()
		default:
			c.markFailing(s.standIn, resolution.Err)
		}
	}
	c.readResolved()
}

// KindOf gives what an evaluation needs to know of a kind.
func KindOf(kind kube.Kind) evaluate.Kind {
	return evaluate.Kind{
		GVK: kind.GVK, Plural: kind.Plural, Namespaced: kind.Namespaced, HasStatus: kind.HasStatus, HasScale: kind.HasScale,
	}
}

func (c *Cache) kindOf(kind kube.Kind) evaluate.Kind {
	served := KindOf(kind)
	served.Context = c.context
	return served
}

func (c *Cache) foundKind(s *search, kind evaluate.Kind) {
	isOtherVersion := s.asked.Version != "" && s.asked.Version != kind.GVK.Version
	if isOtherVersion && s.isMissed() {
		c.notices.add(fmt.Sprintf("the cluster does not serve %s %s; reading %s instead",
			s.asked.GroupVersion(), kind.GVK.Kind, kind.GVK.GroupVersion()))
	}
	if s.standIn != nil {
		c.closeTargetWatch(s.standIn)
	}
	s.kind, s.found = kind, true
}

// readResolved opens the watches of the waiting targets whose kinds have been found.
func (c *Cache) readResolved() {
	var resolved []*targetset.Target
	for _, s := range c.discovery.searches {
		if !s.found {
			continue
		}
		for _, t := range s.waiting {
			t.Kind = s.kind
		}
		resolved = append(resolved, s.waiting...)
	}
	if len(resolved) == 0 {
		return
	}
	c.Set.Canonicalize(resolved)
	for _, s := range c.discovery.searches {
		if s.found {
			c.readKind(s, slices.DeleteFunc(s.waiting, func(t *targetset.Target) bool { return !t.IsActive() }))
			s.waiting = nil
		}
	}
}

// loseKind stops reading a kind whose CRD may have been deleted. Discovery will tell.
func (c *Cache) loseKind(s *search, err error) {
	for w, other := range c.targets.watches {
		if other.search == s {
			s.waiting = append(s.waiting, other.targets...)
			c.closeTargetWatch(w)
		}
	}
	s.found = false
	c.useStandIn(s, s.waiting...)
	c.markTrouble(s.standIn, evaluate.Failing, err)
	c.rediscoverIfDue()
}
