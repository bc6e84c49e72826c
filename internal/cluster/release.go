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

// releaseFeed presents the Helm releases of a namespace as objects on one watch. It reads the records of each of Helm's
// storage drivers, and stops reading a driver once every release has its record in another. It runs in a goroutine of
// its own.
type releaseFeed struct {
	cache *Cache
	watch *watch
	// selector is the target that stands for all releases, or nil if they are named.
	selector *targetset.Target

	releases map[client.ObjectKey]*followedRelease
	drivers  []*driverFeed
	// hasSynced tells that all the releases have been sent, so that a change of one can be sent alone.
	hasSynced bool
	// names are those of all the releases in the namespace. They are read once, if a named release is absent.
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
	stop      context.CancelFunc
	sync      chan struct{}
	histories helm.Histories
	// listed has the records whose labels match the selector. A release is a member if its newest record is among them.
	listed helm.Histories
	// access is the state that the feed last reported.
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
		// The user's selector is not sent to the server: as for helm list, only a release's newest record must match it.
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
				requestSync(d.sync)
			}
		case <-ctx.Done():
			return
		}
	}
}

// reach runs discovery, so that an unreachable cluster ends the wait as it does when a target's kind is looked up.
func (f *releaseFeed) reach() error {
	ctx, cancel := f.cache.discoveryContext()
	defer cancel()
	return kube.Reach(ctx, f.cache.Client.Mapper())
}

func (f *releaseFeed) open(ctx context.Context, driver helm.Driver, updates chan<- driverUpdate) *driverFeed {
	ctx, stop := context.WithCancel(ctx)
	d := &driverFeed{stop: stop, sync: make(chan struct{}, 1), histories: helm.Histories{}, listed: helm.Histories{}}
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

// isListed tells whether a record matches the selector, which may be nil, and is not that of an uninstalled release.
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
		d.histories.Put(next.Stored)
		if next.isListed {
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

// reduce makes the snapshots of some releases. It gives nil if it has reported a fatal error for one of them.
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
			_ = f.follow(r.target, r.id) // This call has succeeded for the release before.
			f.releases[key].driver = r.driver
			records, err = f.releases[key].follower.Update(ctx, history)
		}
		if err != nil {
			f.giveUp(r.id, err)
			return nil
		}
		snapshot := evaluate.ReduceRelease(&r.target.Spec, r.id, records, f.findSimilar(ctx, r), f.cache.skew())
		// Only the labels of its newest record make a release leave the selector. A rollback that hides the wanted revision
		// must fail the wait instead.
		if snapshot.Discarded = f.selector != nil && !r.target.Goal.Delete() && !r.driver.lists(key); snapshot.Discarded {
			delete(f.releases, key) // One that is installed again is a new member.
		}
		items = append(items, item{target: r.target, snapshot: snapshot})
	}
	return items
}

// isBeingReplaced tells that a release is being uninstalled, or has been since the last read. That fails a named
// release, but a selector's member is waited for until it has left the selector or has been installed again.
func isBeingReplaced(records *helm.Release) bool {
	return records.Ours != nil && records.Ours.Status.IsRemoval() || records.Removed && !records.IsOvertaken() ||
		records.Newest != nil && records.Newest.Status.IsRemoval()
}

// chooseDrivers follows the selector's new members, and gives each release the driver that has its latest record, since
// a change of driver leaves the old records behind. It stops the drivers that no release can come to need.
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

// access gives the state of all drivers together. A refusal counts only for the first driver, which is Helm's default
// unless no release uses that: without it, kwait cannot say that a release is absent.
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

func (f *releaseFeed) send(update feed.Update[item]) { f.cache.sendFor(f.watch, update) }

// giveUp ends the wait with no verdict. The ID has no name unless the error is about one release.
func (f *releaseFeed) giveUp(id target.ID, err error) {
	c, fatal := f.cache, err
	if id.Name != "" {
		id.Context = "" // Clusters.FirstError puts the context in front.
		fatal = fmt.Errorf("%s: %w", id, err)
	}
	c.send(func() {
		c.setFatal(fatal)
		f.watch.Persistent = true
		c.markTrouble(f.watch, evaluate.Failing, err)
	})
}
