// Package cluster does all the reading of a wait: discovery, the targets, related objects, logs and /scale. It decides
// no verdict.
//
// One goroutine owns a [Cache]. Reads run beside it and send an [Update], which that goroutine passes to
// [Cache.Apply]. That hands snapshots to the target set, and puts the resources concerned in its queue.
//
// A dead watch looks like an idle one, and one that lags like one that is up to date. So there is one test of
// freshness, evaluate.Access.SyncedSince: a consistent read must have begun since the moment in question.
package cluster

import (
	"context"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

const updateBuffer = 256

// Config is what a Cache is made from.
type Config struct {
	Client kube.Interface
	Policy *evaluate.Policy
	Set    *targetset.Set
	// PollInterval, when positive, polls instead of watching.
	PollInterval time.Duration
	// LogLines is how many lines of a log are read. With zero no log is.
	LogLines int
	Start    time.Time
	// DiscoverBy, unless zero, ends discovery early enough for it to say why it failed.
	DiscoverBy time.Time
}

// Cache is what one wait has read, and the reads that are under way.
type Cache struct {
	Config
	// ctx ends all reads.
	ctx     context.Context
	source  *feed.Source
	updates chan Update
	now     time.Time

	discovery discovery
	targets   targetWatches
	related   related
	requests  requests
	follower  follower
	notices   notices
	fatal     error
}

// Update is the answer to a read.
type Update interface{ applyTo(*Cache) }

// New begins to read the set's targets, and goes on until the context ends.
func New(ctx context.Context, config Config) *Cache {
	c := &Cache{
		Config: config, ctx: ctx, source: feed.NewSource(config.Client, config.PollInterval),
		updates: make(chan Update, updateBuffer), now: config.Start,
		discovery: newDiscovery(), targets: newTargetWatches(len(config.Set.Targets)),
		related: newRelated(), requests: newRequests(), follower: newFollower(),
	}
	c.Add(config.Set.Targets)
	c.Flush()
	return c
}

// Updates gives the channel whose values are to be passed to Apply.
func (c *Cache) Updates() <-chan Update { return c.updates }

// SetTime moves the cache's clock.
func (c *Cache) SetTime(now time.Time) { c.now = now }

// Apply takes an update, and all that have already arrived behind it.
func (c *Cache) Apply(update Update, now time.Time) {
	c.now = now
	update.applyTo(c)
	for range len(c.updates) {
		(<-c.updates).applyTo(c)
	}
}

// send is for the goroutines that read.
func (c *Cache) send(update Update) {
	select {
	case c.updates <- update:
	case <-c.ctx.Done():
	}
}

// Add has more targets read, from the next Flush on.
func (c *Cache) Add(targets []*targetset.Target) {
	for _, t := range targets {
		switch {
		case t.Invalid != nil || t.Original() != t:
		case t.ID.IsHelmRelease() && t.IsActive():
			c.readRelease(t)
		case t.Role.IsFoundByOwner():
			c.attach(t)
		case t.IsActive() || t.Role == evaluate.Requested:
			c.search(t)
		}
	}
}

// Ensure provides what an evaluation of the resource has asked for, but for its children.
func (c *Cache) Ensure(r *targetset.Resource, needs *evaluate.Needs) {
	for _, wanted := range needs.Watches {
		c.ensureWatch(r, wanted)
	}
	c.related.subscribe(r, needs.Keys)
	if w := c.sourceOf(r.Target); w != nil && !needs.SyncSince.IsZero() {
		c.syncFor(r, w, needs.SyncSince)
	}
	if needs.Scale {
		c.readScale(r)
	}
	if needs.Log != nil {
		c.ReadLog(needs.Log)
	}
	for _, log := range needs.Follow {
		c.follower.want(r.ID, log)
	}
	if needs.Content != nil {
		c.readContent(r, needs.Content)
	}
	c.setFatal(needs.Abort)
	for _, notice := range needs.Notices {
		c.notices.add(notice)
	}
}

// Release ends the reading for a resource that has been dropped.
func (c *Cache) Release(r *targetset.Resource) {
	c.related.release(r)
	delete(c.requests.scales, r)
	delete(c.requests.contents, r)
	if r.Parent != nil {
		c.stopReading(r.Target)
	}
}

// Flush starts the reads that have been asked for since the last. Taken together they need fewer watches.
func (c *Cache) Flush() {
	c.readResolved()
	c.openRelated()
	c.openLogs()
	if c.discovery.hasNew {
		c.discover()
	}
}

// Tick does what only the passing of time calls for. Call it about twice a second.
func (c *Cache) Tick(now time.Time) {
	c.now = now
	for w := range c.allWatches() {
		c.checkHealth(w)
	}
	c.rediscoverIfDue()
	c.retryRelatedKinds()
	c.releaseLogs()
}

// Fatal gives the trouble that no retry can mend, or nil.
func (c *Cache) Fatal() error { return c.fatal }

func (c *Cache) setFatal(err error) {
	if c.fatal == nil {
		c.fatal = err
	}
}

// skew may be called from any goroutine.
func (c *Cache) skew() workload.Skew { return workload.Skew(c.Client.Skew()) }
