package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/pkg/target"
)

const updateBuffer = 256

// Clusters holds a Cache for each cluster of a wait. A cluster is first read when an object in it is wanted.
type Clusters struct {
	config Config
	ctx    context.Context
	now    time.Time
	// caches are in the order of their first use.
	caches    []*Cache
	byContext map[string]*Cache
	updates   chan Update
	notices   []string
}

// Update stores the result of a read in its Cache. Only the goroutine that owns the Clusters may call it.
type Update func()

// New begins to read the set's targets, and goes on until the context ends.
func New(ctx context.Context, config Config) *Clusters {
	c := &Clusters{
		config: config, ctx: ctx, now: config.Start, byContext: map[string]*Cache{},
		updates: make(chan Update, updateBuffer),
	}
	c.Add(config.Set.Targets)
	c.Flush()
	return c
}

// Of gives the cache of the cluster that an object is in.
func (c *Clusters) Of(id target.ID) *Cache {
	cache := c.byContext[id.Context]
	if cache == nil {
		cache = newCache(c, id.Context)
		c.byContext[id.Context], c.caches = cache, append(c.caches, cache)
	}
	return cache
}

// Each calls a method of every cache.
func (c *Clusters) Each(do func(*Cache)) {
	for _, cache := range c.caches {
		do(cache)
	}
}

// All tells whether something holds for every cache.
func (c *Clusters) All(holds func(*Cache) bool) bool {
	return !slices.ContainsFunc(c.caches, func(cache *Cache) bool { return !holds(cache) })
}

// FirstError calls a method of every cache, and gives the first error, with the name of its context in front.
func (c *Clusters) FirstError(do func(*Cache) error) (first error) {
	for _, cache := range c.caches {
		err := do(cache)
		if err != nil && cache.context != "" {
			err = fmt.Errorf("%s%w", cache.notices.prefix, err)
		}
		first = cmp.Or(first, err)
	}
	return first
}

// Updates gives the channel whose values are to be passed to Apply.
func (c *Clusters) Updates() <-chan Update { return c.updates }

// SetTime moves the clock of all the caches.
func (c *Clusters) SetTime(now time.Time) {
	c.now = now
	c.Each(func(cache *Cache) { cache.now = now })
}

// Apply applies an update, and then those that have already arrived behind it.
func (c *Clusters) Apply(update Update) {
	update()
	for range len(c.updates) {
		update = <-c.updates
		update()
	}
}

// Add has more targets read, from the next Flush on.
func (c *Clusters) Add(targets []*targetset.Target) {
	for _, t := range targets {
		if t.Invalid == nil && t.Original() == t {
			c.Of(t.ID).add(t)
		}
	}
}

// Flush starts the reads that have been asked for since the last call. Planned together, they need fewer watches.
func (c *Clusters) Flush() { c.Each((*Cache).flush) }

// Notices gives the notices of all clusters so far, oldest first.
func (c *Clusters) Notices() []string { return c.notices }
