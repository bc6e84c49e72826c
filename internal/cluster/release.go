package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// releaseFeed makes a Helm release look like one object on one watch. It reads each of Helm's drivers until one of
// them has a record, and then that one alone. It runs in a goroutine of its own.
type releaseFeed struct {
	cache  *Cache
	watch  *watch
	target *targetset.Target
	id     target.ID

	follower *helm.Follower
	drivers  []*driverFeed
	// similar is the name of another release, which is looked for once if this one is absent.
	similar *string
}

// driverFeed is the feed of a release's records in one driver.
type driverFeed struct {
	driver  helm.Driver
	stop    context.CancelFunc
	sync    chan struct{}
	history helm.History
	// access is the last word of the feed on how it stands.
	access evaluate.Access
	took   time.Duration
}

type driverUpdate struct {
	from *driverFeed
	feed.Update[*helm.Stored]
}

func (c *Cache) readRelease(t *targetset.Target) {
	ctx, stop := context.WithCancel(c.ctx)
	reader := &targetReader{}
	w := &watch{reader: reader, stop: stop, sync: make(chan struct{}, 1)}
	w.query.Name = t.ID.Name // So it cannot be narrowed.
	w.Subject, w.Polls = "Helm's records in namespace "+t.ID.Namespace, c.source.Polls()
	c.assign(w, reader, t)

	f := &releaseFeed{cache: c, watch: w, target: t, id: t.ID}
	var err error
	if f.follower, err = helm.NewFollower(t.Target, c.Policy.Children); err != nil {
		go f.giveUp(err)
		return
	}
	go f.run(ctx)
}

func (f *releaseFeed) run(ctx context.Context) {
	updates := make(chan driverUpdate)
	for _, driver := range helm.Drivers() {
		f.drivers = append(f.drivers, f.open(ctx, driver, updates))
	}
	for {
		select {
		case update := <-updates:
			if slices.Contains(f.drivers, update.from) {
				f.take(ctx, update)
			}
		case <-f.watch.sync:
			for _, d := range f.drivers {
				select {
				case d.sync <- struct{}{}:
				default:
				}
			}
		case <-ctx.Done():
			return
		}
	}
}

func (f *releaseFeed) open(ctx context.Context, driver helm.Driver, updates chan<- driverUpdate) *driverFeed {
	ctx, stop := context.WithCancel(ctx)
	d := &driverFeed{driver: driver, stop: stop, sync: make(chan struct{}, 1), history: helm.History{}}
	records := &feed.Feed[*helm.Stored]{
		Source: f.cache.source, Sync: d.sync,
		Query: feed.Query{
			Kind: driver.Kind, Resource: driver.Resource, Form: feed.Typed,
			Namespace: f.id.Namespace, Labels: helm.Selector(f.id.Name),
		},
		Keep: func(object client.Object) (*helm.Stored, bool) { return helm.StoredIn(object) },
		Send: func(update feed.Update[*helm.Stored]) {
			select {
			case updates <- driverUpdate{d, update}:
			case <-ctx.Done():
			}
		},
	}
	go records.Run(ctx)
	return d
}

func (d *driverFeed) apply(update feed.Update[*helm.Stored]) {
	switch update.Type {
	case feed.Synced:
		clear(d.history)
		d.access, d.took = evaluate.Access{State: evaluate.Synced, SyncedAt: update.Began}, update.Took
	case feed.CaughtUp:
		d.access = evaluate.Access{State: evaluate.Synced, SyncedAt: update.Began}
	case feed.Failing:
		d.access = evaluate.Access{State: evaluate.Failing, Err: update.Err}
	case feed.Forbidden:
		d.access = evaluate.Access{State: evaluate.Forbidden, Err: update.Err}
	default:
	}
	for _, stored := range update.Items {
		if update.Type == feed.Deleted {
			delete(d.history, stored.Revision)
		} else {
			d.history[stored.Revision] = stored
		}
	}
}

func (f *releaseFeed) take(ctx context.Context, update driverUpdate) {
	update.from.apply(update.Update)
	if update.Type == feed.Resumed || update.Type == feed.Polling {
		f.send(feed.Update[item]{Type: update.Type, Err: update.Err})
		return
	}
	if slices.ContainsFunc(f.drivers, func(d *driverFeed) bool { return d.access.State == evaluate.Syncing }) {
		return
	}
	wasChosen := len(f.drivers) == 1
	f.chooseDriver()

	first, access := f.drivers[0], f.access()
	switch access.State {
	case evaluate.Forbidden:
		err := fmt.Errorf("cannot read Helm's records of release %s: %w", f.id.Name, access.Err)
		f.send(feed.Update[item]{Type: feed.Forbidden, Err: err})
	case evaluate.Failing:
		f.send(feed.Update[item]{Type: feed.Failing, Err: access.Err})
	default:
		release, err := f.follower.Update(ctx, first.history)
		if err != nil {
			f.giveUp(err)
			return
		}
		snapshot := evaluate.ReduceRelease(f.id, release, f.findSimilar(ctx), f.cache.skew())
		out := feed.Update[item]{Type: feed.Synced, Began: access.SyncedAt, Took: first.took}
		if wasChosen && (update.Type == feed.Changed || update.Type == feed.Deleted) {
			out.Type = feed.Changed
		}
		out.Items = []item{{target: f.target, snapshot: snapshot}}
		f.send(out)
	}
}

// chooseDriver keeps the one with the latest record, if any has one: a change of driver leaves the old records behind.
func (f *releaseFeed) chooseDriver() {
	var chosen *driverFeed
	for _, d := range f.drivers {
		newest := d.history.Newest()
		if newest != nil && (chosen == nil || chosen.history.Newest().Created.Before(&newest.Created)) {
			chosen = d
		}
	}
	if chosen == nil {
		return
	}
	for _, d := range f.drivers {
		if d != chosen {
			d.stop()
		}
	}
	f.drivers = []*driverFeed{chosen}
}

// access is that of all drivers together. That a release is absent cannot be said without Helm's default driver, but
// the refusal of another is passed over.
func (f *releaseFeed) access() evaluate.Access {
	access := f.drivers[0].access
	for _, d := range f.drivers[1:] {
		isOlder := d.access.State == evaluate.Synced && d.access.SyncedAt.Before(access.SyncedAt)
		if access.State == evaluate.Synced && (isOlder || d.access.State == evaluate.Failing) {
			access = d.access
		}
	}
	return access
}

func (f *releaseFeed) findSimilar(ctx context.Context) string {
	isAbsent := len(f.drivers) > 1
	if !isAbsent {
		return ""
	}
	if f.similar == nil {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		others := slices.DeleteFunc(ReleaseNames(ctx, f.cache.Client, f.id.Namespace), func(name string) bool {
			return name == f.id.Name
		})
		f.similar = new(text.Closest(others, f.id.Name))
	}
	return *f.similar
}

func (f *releaseFeed) send(update feed.Update[item]) { f.cache.send(watchUpdate{f.watch, update}) }

func (f *releaseFeed) giveUp(err error) { f.cache.send(releaseError{f.watch, f.id, err}) }

// releaseError is a release about which no verdict can be given.
type releaseError struct {
	watch *watch
	id    target.ID
	err   error
}

func (u releaseError) applyTo(c *Cache) {
	if u.watch.isRequested() {
		c.setFatal(fmt.Errorf("%s: %w", u.id, u.err))
	}
	u.watch.Persistent = true
	c.markTrouble(u.watch, evaluate.Failing, u.err)
}
