package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// releaseFeed makes the Helm releases of a namespace look like objects on one watch. It reads each of Helm's drivers
// until every release has a record in another. It runs in a goroutine of its own.
type releaseFeed struct {
	cache *Cache
	watch *watch
	// selector is the target that stands for all releases, or nil if they are named.
	selector *targetset.Target

	releases map[client.ObjectKey]*followedRelease
	drivers  []*driverFeed
	// hasSynced tells that all the releases have been sent once.
	hasSynced bool
	// names are those of all the releases nearby, which are looked up once if a named one is absent.
	names *[]string
}

type followedRelease struct {
	target   *targetset.Target
	id       target.ID
	follower *helm.Follower
	// driver is nil until the release has a record.
	driver *driverFeed
}

// driverFeed is the feed of the records in one driver.
type driverFeed struct {
	driver    helm.Driver
	stop      context.CancelFunc
	sync      chan struct{}
	histories helm.Histories
	// listed has those of the records that would make their release a member of the selector, if they were its newest.
	listed helm.Histories
	// access is how the feed last said that it stands.
	access evaluate.Access
	took   time.Duration
}

type driverUpdate struct {
	from *driverFeed
	feed.Update[record]
}

type record struct {
	*helm.Stored
	isListed bool
}

// readReleases opens one watch for the named releases of each namespace, and one for each selector.
func (c *Cache) readReleases() {
	named := map[string][]*targetset.Target{}
	for _, t := range c.releases {
		if t.Selection != nil {
			c.openReleaseFeed([]*targetset.Target{t})
		} else {
			named[t.ID.Namespace] = append(named[t.ID.Namespace], t)
		}
	}
	for _, targets := range named {
		c.openReleaseFeed(targets)
	}
	c.releases = nil
}

func (c *Cache) openReleaseFeed(targets []*targetset.Target) {
	ctx, stop := context.WithCancel(c.ctx)
	reader, first := &targetReader{}, targets[0]
	w := &watch{reader: reader, stop: stop, sync: make(chan struct{}, 1)}
	w.query.Namespace, w.Polls = first.ID.Namespace, c.source.Polls()
	w.Subject = "Helm's records in namespace " + cmp.Or(first.ID.Namespace, "*")
	c.assign(w, reader, targets...)

	f := &releaseFeed{cache: c, watch: w, releases: map[client.ObjectKey]*followedRelease{}}
	if first.Selection != nil {
		// The server cannot select: only the labels of a release's newest record count, as for helm list.
		f.selector, w.query.Labels = first, helm.Selector()
		go f.run(ctx)
		return
	}
	for _, t := range targets {
		if err := f.follow(t, t.ID); err != nil {
			go f.giveUp(t.ID, err)
			return
		}
	}
	w.query.Labels = helm.Selector(namesOf(targets)[first.ID.Namespace]...)
	go f.run(ctx)
}

func (f *releaseFeed) follow(t *targetset.Target, id target.ID) error {
	wanted := t.Target
	wanted.ID = id
	follower, err := helm.NewFollower(wanted, f.cache.Policy.Children)
	f.releases[client.ObjectKey{Namespace: id.Namespace, Name: id.Name}] = &followedRelease{t, id, follower, nil}
	return err
}

func (f *releaseFeed) run(ctx context.Context) {
	if err := f.reach(); err != nil {
		f.giveUp(target.ID{}, err)
		return
	}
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

// reach does for Helm's records what the lookup of its kind does for any other target.
func (f *releaseFeed) reach() error {
	ctx, cancel := f.cache.discoveryContext()
	defer cancel()
	return kube.Reach(ctx, f.cache.Client.Mapper())
}

func (f *releaseFeed) open(ctx context.Context, driver helm.Driver, updates chan<- driverUpdate) *driverFeed {
	ctx, stop := context.WithCancel(ctx)
	d := &driverFeed{driver: driver, stop: stop, sync: make(chan struct{}, 1), histories: helm.Histories{}, listed: helm.Histories{}}
	records := &feed.Feed[record]{
		Source: f.cache.source, Sync: d.sync,
		Query: feed.Query{
			Kind: driver.Kind, Resource: driver.Resource, Form: feed.Typed,
			Namespace: f.watch.query.Namespace, Labels: f.watch.query.Labels,
		},
		Keep: func(object client.Object) (record, bool) {
			stored, isRecord := helm.StoredIn(object)
			return record{stored, f.selector != nil && isListed(object.GetLabels(), f.selector.Selection.Labels)}, isRecord
		},
		Send: func(update feed.Update[record]) {
			select {
			case updates <- driverUpdate{d, update}:
			case <-ctx.Done():
			}
		},
	}
	go records.Run(ctx)
	return d
}

// isListed tells whether helm list --all shows a release with this record, other than as uninstalled. The selector may be nil.
func isListed(record labels.Set, selector labels.Selector) bool {
	return record["status"] != string(helm.Uninstalled) && (selector == nil || selector.Matches(record))
}

func (d *driverFeed) lists(key client.ObjectKey) bool {
	newest := d.histories[key].Newest()
	return newest != nil && newest == d.listed[key].Newest()
}

func (d *driverFeed) apply(update feed.Update[record]) {
	switch update.Type {
	case feed.Synced:
		clear(d.histories)
		clear(d.listed)
		d.access, d.took = evaluate.Access{State: evaluate.Synced, SyncedAt: update.Began}, update.Took
	case feed.CaughtUp:
		d.access = evaluate.Access{State: evaluate.Synced, SyncedAt: update.Began}
	case feed.Failing:
		d.access = evaluate.Access{State: evaluate.Failing, Err: update.Err}
	case feed.Forbidden:
		d.access = evaluate.Access{State: evaluate.Forbidden, Err: update.Err}
	default:
	}
	for _, next := range update.Items {
		delete(d.listed[next.Release], next.Revision)
		if update.Type == feed.Deleted {
			delete(d.histories[next.Release], next.Revision)
			continue
		}
		if d.histories.Put(next.Stored); next.isListed {
			d.listed.Put(next.Stored)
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
	if err := f.chooseDrivers(); err != nil {
		f.giveUp(f.selector.ID, err)
		return
	}

	switch access := f.access(); access.State {
	case evaluate.Forbidden:
		f.hasSynced = false
		f.send(feed.Update[item]{Type: feed.Forbidden, Err: fmt.Errorf("cannot read Helm's records: %w", access.Err)})
	case evaluate.Failing:
		f.hasSynced = false
		f.send(feed.Update[item]{Type: feed.Failing, Err: access.Err})
	default:
		out := feed.Update[item]{Type: feed.Synced, Began: access.SyncedAt, Took: f.drivers[0].took}
		keys := slices.Collect(maps.Keys(f.releases))
		if f.hasSynced && (update.Type == feed.Changed || update.Type == feed.Deleted) {
			out.Type, keys = feed.Changed, []client.ObjectKey{update.Items[0].Release}
		}
		if out.Items = f.reduce(ctx, keys); out.Items != nil {
			f.hasSynced = true
			f.send(out)
		}
	}
}

// reduce gives nil if it has given up on a release.
func (f *releaseFeed) reduce(ctx context.Context, keys []client.ObjectKey) []item {
	items := []item{}
	for _, key := range keys {
		r := f.releases[key]
		if r == nil {
			continue
		}
		var history helm.History
		if r.driver != nil {
			history = r.driver.histories[key]
		}
		records, err := r.follower.Update(ctx, history)
		if err == nil && f.selector != nil && !r.target.Goal.Delete() && isBeingReplaced(records) {
			_ = f.follow(r.target, r.id) // It has been followed before.
			f.releases[key].driver = r.driver
			records, err = f.releases[key].follower.Update(ctx, history)
		}
		if err != nil {
			f.giveUp(r.id, err)
			return nil
		}
		snapshot := evaluate.ReduceRelease(&r.target.Spec, r.id, records, f.findSimilar(ctx, r), f.cache.skew())
		// Only its records decide that a member has left. A rollback that hides the revision waited for is a failure.
		if snapshot.Discarded = f.selector != nil && !r.target.Goal.Delete() && !r.driver.lists(key); snapshot.Discarded {
			delete(f.releases, key) // One that is installed again is a new member.
		}
		items = append(items, item{target: r.target, snapshot: snapshot})
	}
	return items
}

// isBeingReplaced tells that a release is being uninstalled, or has been since the last read. That fails one that is
// named. A selector's member is waited for until it has left, or has been installed again.
func isBeingReplaced(records *helm.Release) bool {
	return records.Ours != nil && records.Ours.Status.IsRemoval() || records.Removed && !records.IsOvertaken() ||
		records.Newest != nil && records.Newest.Status.IsRemoval()
}

// chooseDrivers gives each release the driver with its latest record: a change of driver leaves the old records
// behind. It stops the drivers that no release can come to need.
func (f *releaseFeed) chooseDrivers() error {
	for _, d := range f.drivers {
		for key := range d.listed {
			if f.releases[key] == nil && d.lists(key) {
				id := f.selector.ID
				id.Namespace, id.Name = key.Namespace, key.Name
				if err := f.follow(f.selector, id); err != nil {
					return err
				}
			}
		}
	}
	isNeeded := map[*driverFeed]bool{}
	for key, r := range f.releases {
		var latest *helm.Stored
		for _, d := range f.drivers {
			if newest := d.histories[key].Newest(); newest != nil && (latest == nil || latest.Created.Before(&newest.Created)) {
				r.driver, latest = d, newest
			}
		}
		isNeeded[r.driver] = true
	}
	f.drivers = slices.DeleteFunc(f.drivers, func(d *driverFeed) bool {
		isUnused := f.selector == nil && !isNeeded[nil] && !isNeeded[d]
		if isUnused {
			d.stop()
		}
		return isUnused
	})
	return nil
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

// findSimilar gives, for a release that has no record, the name of another that may be the one meant.
func (f *releaseFeed) findSimilar(ctx context.Context, r *followedRelease) string {
	if r.driver != nil {
		return ""
	}
	if f.names == nil {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		f.names = new(ReleaseNames(ctx, f.cache.Client, r.id.Namespace))
	}
	others := slices.DeleteFunc(slices.Clone(*f.names), func(name string) bool { return name == r.id.Name })
	return text.Closest(others, r.id.Name)
}

func (f *releaseFeed) send(update feed.Update[item]) { f.cache.send(watchUpdate{f.watch, update}) }

func (f *releaseFeed) giveUp(id target.ID, err error) { f.cache.send(releaseError{f.watch, id, err}) }

// releaseError is a release about which no verdict can be given.
type releaseError struct {
	watch *watch
	id    target.ID
	err   error
}

func (u releaseError) applyTo(c *Cache) {
	if u.id.Context = ""; u.id.Name != "" { // The error of a cache gets the context in front.
		c.setFatal(fmt.Errorf("%s: %w", u.id, u.err))
	}
	c.setFatal(u.err)
	u.watch.Persistent = true
	c.markTrouble(u.watch, evaluate.Failing, u.err)
}
