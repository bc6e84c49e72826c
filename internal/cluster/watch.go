package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

const (
	// A watch that is silent this long, with something pending, is read again.
	silenceLimit = 14 * time.Second
	// A watch that sent an event this recently is not suspected of having missed a change.
	quietAfter = 2 * time.Second
	// An error that lasts less than this changes no status. A restarting server refuses everyone for a moment.
	persistentAfter = 1500 * time.Millisecond
	// A refusal to read a target ends the wait when it has lasted this long.
	forbiddenFatalAfter = 3 * time.Second
)

// ErrForbidden is in the error of every read that the cluster refuses.
var ErrForbidden = errors.New("forbidden")

// refusalError makes an error match ErrForbidden without changing its text.
type refusalError struct{ error }

func (r refusalError) Unwrap() []error { return []error{r.error, ErrForbidden} }

var errMissedChange = errors.New("the watch missed a change; a proxy may be holding back its events")

// watch is the state of one feed.
type watch struct {
	evaluate.Access
	query feed.Query
	// reader takes the objects that the watch reads.
	reader reader

	stop context.CancelFunc
	// sync is nil for a stand-in, which has no feed.
	sync   chan struct{}
	closed bool

	troubleSince, lastEventAt time.Time
	// took is how long the last read lasted.
	took time.Duration
	// resumed tells that the watch was reopened since the last list, so its events may be old ones.
	resumed bool
	// syncAskedAt is zero unless a new read has been asked for. waiters are evaluated again after that read.
	syncAskedAt time.Time
	waiters     resourceSet
	// neededSince is when the parent of a child on this watch last acted. A success takes a read that began since.
	neededSince time.Time
	// confirms tells that a success needs a new read of the watch, unless the watch is failing or forbidden.
	confirms bool
	// suspected tells that the new read was asked for because the watch was silent.
	suspected bool
}

// reader takes the objects of a watch. It is a *targetReader or a *relatedKind.
type reader interface {
	// replace takes all the objects of a list, and change takes one object that has changed.
	replace(c *Cache, w *watch, items []item)
	change(c *Cache, w *watch, changed item, deleted bool)
	// refused is for an update of the type Forbidden, Crowded or KindGone.
	refused(c *Cache, w *watch, update feed.Update[item])
	// enqueue has all that depends on the watch evaluated again.
	enqueue(c *Cache, w *watch)
	// hasPending tells whether the watch's silence could be what keeps something from being ready.
	hasPending(w *watch) bool
}

// item is an object, reduced in the goroutine of its feed.
type item struct {
	target   *targetset.Target
	snapshot *evaluate.Snapshot
	// related is set in place of target and snapshot for an object that is no target.
	related *relatedObject
}

func (c *Cache) open(query feed.Query, r reader, keep func(client.Object) (item, bool)) *watch {
	ctx, stop := context.WithCancel(c.ctx)
	w := &watch{query: query, reader: r, stop: stop, sync: make(chan struct{}, 1)}
	w.Subject, w.Polls = query.String(), c.source.Polls()
	send := func(update feed.Update[item]) { c.sendFor(w, update) }
	go (&feed.Feed[item]{Source: c.source, Query: query, Keep: keep, Send: send, Sync: w.sync}).Run(ctx)
	return w
}

func (w *watch) close() {
	w.closed = true
	if w.stop != nil {
		w.stop()
	}
}

// sendFor is called by the goroutine of the watch's feed.
func (c *Cache) sendFor(w *watch, update feed.Update[item]) {
	c.send(func() { c.applyToWatch(w, update) })
}

func (c *Cache) applyToWatch(w *watch, u feed.Update[item]) {
	if w.closed {
		return
	}
	switch u.Type {
	case feed.Synced:
		w.reader.replace(c, w, u.Items)
		w.took = u.Took
		c.markSynced(w, u.Began)
	case feed.CaughtUp:
		c.markSynced(w, u.Began)
	case feed.Changed, feed.Deleted:
		w.lastEventAt = c.now
		for _, changed := range u.Items {
			w.reader.change(c, w, changed, u.Type == feed.Deleted)
		}
	case feed.Resumed:
		w.resumed = true
		if u.Err != nil {
			c.noticeTrouble(w, u.Err)
		}
	case feed.Polling:
		w.Polls = true
		c.noticePolling(w, u.Err)
	case feed.Failing:
		c.markFailing(w, u.Err)
	case feed.Forbidden, feed.Crowded, feed.KindGone:
		w.reader.refused(c, w, u)
	}
}

func (c *Cache) markSynced(w *watch, began time.Time) {
	if w.State != evaluate.Synced {
		w.reader.enqueue(c, w)
	}
	w.State, w.Err, w.Persistent = evaluate.Synced, nil, false
	w.SyncedAt, w.lastEventAt = workload.Latest(w.SyncedAt, began), c.now
	w.resumed, w.suspected = false, false
	if !began.Before(w.syncAskedAt) {
		w.syncAskedAt = time.Time{}
	}
	c.wake(&w.waiters)
}

// markTrouble puts a watch in the state Failing or Forbidden.
func (c *Cache) markTrouble(w *watch, state evaluate.ReadState, err error) {
	before := w.Access
	if apierrors.IsForbidden(err) {
		err = refusalError{err}
	}
	// A server that comes back from an outage refuses everyone for a moment, so a refusal is timed on its own.
	if w.State != evaluate.Forbidden && w.State != state {
		w.troubleSince, w.Persistent = c.now, false
	}
	w.State, w.Err, w.syncAskedAt = state, err, time.Time{}
	// A refusal becomes persistent only when it is repeated, because a pass may then rest on an assumption.
	if state == evaluate.Forbidden && c.now.Sub(w.troubleSince) >= persistentAfter {
		w.Persistent = true
	}
	if w.State != before.State || w.Persistent != before.Persistent {
		w.reader.enqueue(c, w)
	}
}

func (c *Cache) markFailing(w *watch, err error) {
	// No retry mends a field that the server cannot select by, or a kind that cannot be read.
	if w.isRequested() && (apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err)) {
		c.setFatal(fmt.Errorf("reading %s: %w", w.Subject, err))
	} else if c.fatal == nil {
		c.noticeTrouble(w, err)
	}
	c.markTrouble(w, evaluate.Failing, err)
}

// readAgain asks for a new read, unless one has been asked for.
func (c *Cache) readAgain(w *watch) {
	if !w.syncAskedAt.IsZero() {
		return
	}
	w.syncAskedAt = c.now
	if w.sync == nil {
		c.discover()
		c.retryRelatedKinds()
		return
	}
	requestSync(w.sync)
}

// requestSync asks a feed for a new read, unless an earlier request is still in its channel.
func requestSync(sync chan<- struct{}) {
	select {
	case sync <- struct{}{}:
	default:
	}
}

// syncSince asks for a new read if the watch is working, and its last read began before since.
func (c *Cache) syncSince(w *watch, since time.Time) {
	if w.State == evaluate.Synced && !w.SyncedSince(since) {
		c.readAgain(w)
	}
}

// syncFor is like syncSince, and also has the resource evaluated again after the read.
func (c *Cache) syncFor(r *targetset.Resource, w *watch, since time.Time) {
	if !w.SyncedSince(since) {
		w.waiters.add(r)
		c.syncSince(w, since)
	}
}

func (c *Cache) allWatches() iter.Seq[*watch] {
	return func(yield func(*watch) bool) {
		for w := range c.targets.watches {
			if !yield(w) {
				return
			}
		}
		for _, kind := range c.related.kinds {
			if kind.standIn != nil && !yield(kind.standIn) {
				return
			}
			for _, w := range kind.watches {
				if !yield(w.watch) {
					return
				}
			}
		}
	}
}

func (c *Cache) checkHealth(w *watch) {
	age := c.now.Sub(w.troubleSince)
	switch w.State {
	case evaluate.Syncing:
	case evaluate.Synced:
		isSilent := !w.Polls && w.syncAskedAt.IsZero() && c.now.Sub(w.lastEventAt) >= silenceLimit
		if isSilent && w.reader.hasPending(w) {
			w.suspected = true
			c.readAgain(w)
		}
	case evaluate.Failing:
		if !w.Persistent && age >= persistentAfter {
			w.Persistent = true
			w.reader.enqueue(c, w)
		}
	case evaluate.Forbidden:
		isNeeded := c.isNeeded(w)
		if isNeeded && age >= forbiddenFatalAfter {
			c.setFatal(w.Err)
		} else if isNeeded || !w.Persistent {
			c.readAgain(w)
		}
	}
}

// checkForGap tests whether a list has found a version of an object that the watch never sent. Other versions may then
// have been missed too, so the time for which the object has been seen to stay ready starts again.
func (c *Cache) checkForGap(w *watch, r *targetset.Resource, found *evaluate.Snapshot) {
	if r == nil || w.Polls || w.State != evaluate.Synced {
		return
	}
	known := r.State.Snapshot()
	if known != nil && (known.Ended || known.ResourceVersion == found.ResourceVersion) {
		return
	}
	// A watch that has just sent an event may simply have been about to send this version.
	if w.resumed || c.now.Sub(w.lastEventAt) > quietAfter {
		r.State.ObserveGap()
	}
	if w.suspected && !r.Target.Goal.Delete() {
		c.noticeTrouble(w, errMissedChange)
	}
}
