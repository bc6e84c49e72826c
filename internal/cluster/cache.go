// Package cluster does all the reading of a wait: discovery, the targets, related objects, logs and /scale. It decides
// no verdict.
//
// One goroutine owns the [Clusters], which have a [Cache] each. Each read runs in another goroutine and sends an
// [Update], which the owner passes to [Clusters.Apply]. An update hands snapshots to the target set, and queues the
// resources that they concern for evaluation.
//
// A dead watch looks like an idle one, and one that lags like one that is up to date. So there is one test of
// freshness, evaluate.Access.SyncedSince: a consistent read must have begun since the moment in question.
package cluster

import (
	"context"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// Config is what the caches are made from.
type Config struct {
	// Clients are by the name of their context. There is one for each context that a target or a child can name.
	Clients map[string]kube.Interface
	// IsAncestor must be set if Policy.OrLater is.
	IsAncestor func(ctx context.Context, ancestor, descendant string) (bool, error)
	Policy     *evaluate.Policy
	Set        *targetset.Set
	// PollInterval, when positive, polls instead of watching.
	PollInterval time.Duration
	// LogLines is how many lines of a log are read for a diagnosis. Zero means that no log is read.
	LogLines int
	Start    time.Time
	// DiscoverBy, unless zero, is a deadline for discovery, so that its error arrives before the wait ends.
	DiscoverBy time.Time
}

// Cache is what one wait has read of one cluster, and the reads that are under way.
type Cache struct {
	Config
	Client  kube.Interface
	context string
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
	// releases are the targets for Helm releases that have no watch yet.
	releases []*targetset.Target
	notices  notices
	fatal    error
}

func newCache(all *Clusters, name string) *Cache {
	config := all.config
	c := &Cache{
		Config: config, Client: config.Clients[name], context: name, ctx: all.ctx, updates: all.updates, now: all.now,
		discovery: discovery{searches: map[schema.GroupVersionKind]*search{}},
		targets:   targetWatches{watches: map[*watch]*targetReader{}, byTarget: map[*targetset.Target]*watch{}},
		related:   newRelated(), requests: newRequests(), follower: newFollower(), notices: notices{list: &all.notices},
	}
	if c.Client != nil { // Only a target that has been rejected names a context with no client.
		c.source = feed.NewSource(c.Client, config.PollInterval)
	}
	if name != "" {
		c.notices.prefix = "context " + strconv.Quote(name) + ": "
	}
	return c
}

// send passes the result of a read from the goroutine that made the read to the one that owns the cache.
func (c *Cache) send(update Update) {
	select {
	case c.updates <- update:
	case <-c.ctx.Done():
	}
}

// resourceSet holds the resources that wait for something. The zero value is empty.
type resourceSet map[*targetset.Resource]bool

func (s *resourceSet) add(r *targetset.Resource) {
	if *s == nil {
		*s = resourceSet{}
	}
	(*s)[r] = true
}

// enqueueAll has the resources evaluated again.
func (c *Cache) enqueueAll(resources resourceSet) {
	for r := range resources {
		c.Set.Enqueue(r)
	}
}

// wake has the resources that were waiting for a read evaluated again, and empties the set.
func (c *Cache) wake(waiters *resourceSet) {
	c.enqueueAll(*waiters)
	*waiters = nil
}

func (c *Cache) add(t *targetset.Target) {
	switch {
	case t.ID.IsHelmRelease() && t.IsActive():
		c.releases = append(c.releases, t)
	case t.Role == parent.Requested:
		c.search(t)
	case t.IsActive():
		c.attach(t)
	}
}

// Ensure starts the reads that an evaluation of the resource has asked for. Its children go through Clusters.Add.
func (c *Cache) Ensure(r *targetset.Resource, needs *evaluate.Needs) {
	if r.IsChild() {
		c.renewChild(r)
	}
	for _, question := range needs.Ancestry {
		c.askAncestry(r, question)
	}
	for _, wanted := range needs.Watches {
		c.ensureWatch(r, wanted)
	}
	c.related.subscribe(r, needs.Keys)
	if w := c.sourceOf(r.Target); w != nil && !needs.SyncSince.IsZero() {
		c.syncFor(r, w, needs.SyncSince)
	}
	if needs.Comparison != nil {
		c.Compare(r, *needs.Comparison)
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
	if r.IsChild() {
		c.detach(r.Target)
	}
}

func (c *Cache) flush() {
	c.readResolved()
	c.readReleases()
	c.planRelated()
	c.openLogs()
	if c.discovery.hasNew {
		c.discover()
	}
}

// Tick checks the health of the watches, and retries the reads that are due. Call it about twice a second.
func (c *Cache) Tick() {
	for w := range c.allWatches() {
		c.checkHealth(w)
	}
	c.rediscoverIfDue()
	c.retryRelatedKinds()
	c.retryAncestry()
	c.releaseLogs()
}

// Fatal gives the first error that no retry can mend, or nil.
func (c *Cache) Fatal() error { return c.fatal }

func (c *Cache) setFatal(err error) {
	if c.fatal == nil {
		c.fatal = err
	}
}

// skew may be called from any goroutine.
func (c *Cache) skew() workload.Skew { return workload.Skew(c.Client.Skew()) }
