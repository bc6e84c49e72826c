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
	// hasNew tells that the next Flush must run discovery, as for a kind that has never been looked up.
	hasNew, running bool
	// began is when the last lookup began.
	began time.Time
}

// search is the lookup of one kind, as the targets spell it.
type search struct {
	asked schema.GroupVersionKind
	// kind is how the cluster serves it, if found.
	kind  evaluate.Kind
	found bool
	// tried tells that it has been looked up before.
	tried bool
	// waiting are the targets that have no watch of their own yet.
	waiting []*targetset.Target
	// standIn is a watch with no feed, which the active targets have until the kind is found. Reading it again runs
	// discovery again.
	standIn *watch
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

// isAwaited tells that the kind has not been found, and that an active target is waiting for it.
func (s *search) isAwaited() bool { return !s.found && s.standIn != nil && !s.standIn.closed }

func (c *Cache) rediscoverIfDue() {
	if c.now.Sub(c.discovery.began) >= rediscoverAfter {
		c.discover()
	}
}

// discover looks up the kinds that are awaited, and with them those that only skipped targets name.
func (c *Cache) discover() {
	if c.discovery.running {
		return
	}
	var searches []*search
	var kinds []schema.GroupVersionKind
	needed, refresh := false, false
	for _, s := range c.discovery.searches {
		if s.isAwaited() || !s.tried {
			searches, kinds = append(searches, s), append(kinds, s.asked)
			needed, refresh = needed || s.isAwaited(), refresh || s.tried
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
		resolutions, unreachable := kube.Resolve(ctx, c.Client.Mapper(), kinds, refresh)
		c.send(func() { c.applyDiscovery(searches, resolutions, unreachable) })
	}()
}

// discoveryContext may be called from any goroutine.
func (c *Cache) discoveryContext() (context.Context, context.CancelFunc) {
	if c.DiscoverBy.IsZero() {
		return context.WithCancel(c.ctx)
	}
	return context.WithDeadline(c.ctx, c.DiscoverBy)
}

func (c *Cache) applyDiscovery(searches []*search, resolutions []kube.Resolution, unreachable error) {
	c.discovery.running = false
	c.setFatal(unreachable)
	for i, s := range searches {
		resolution := resolutions[i]
		s.tried = true
		switch {
		case resolution.Err == nil:
			c.foundKind(s, c.kindOf(resolution.Kind))
		case !s.isAwaited():
		case meta.IsNoMatchError(resolution.Err):
			s.standIn.reader.replace(c, s.standIn, nil)
			c.markSynced(s.standIn, c.discovery.began)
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
	if isOtherVersion && s.isAwaited() {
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

// loseKind closes the watches of a kind that answers 404, until discovery has told whether its CRD was deleted.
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
