package cluster

import (
	"errors"
	"iter"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// ErrUnconfirmed is why there is no verdict when a read that one would rest on has not come.
var ErrUnconfirmed = errors.New("the cluster did not answer the last read in time")

// carriesVerdict tells that an outcome rests on the watch: it is a target's, or one that finds children.
func (w *watch) carriesVerdict() bool {
	kind, isRelated := w.reader.(*relatedKind)
	return !isRelated || kind.carriesVerdict
}

func (c *Cache) successWatches() iter.Seq[*watch] {
	return func(yield func(*watch) bool) {
		for w := range c.allWatches() {
			isNeeded := w.carriesVerdict() && w.State != evaluate.Forbidden || w.confirms && w.State == evaluate.Synced
			if isNeeded && !yield(w) {
				return
			}
		}
	}
}

// SyncedSince tells whether all that a success rests on has been read since that moment.
func (c *Cache) SyncedSince(moment time.Time) bool {
	for w := range c.successWatches() {
		if !w.SyncedSince(workload.Latest(moment, w.neededSince)) {
			return false
		}
	}
	return true
}

// SyncSince asks for the reads that SyncedSince lacks.
func (c *Cache) SyncSince(moment time.Time) {
	for w := range c.successWatches() {
		c.syncSince(w, workload.Latest(moment, w.neededSince))
	}
}

// AcceptLastChange lets an unbroken watch that has just told of a target's change count as a read of this moment. It
// sends changes in order, so all its objects were as we know them when that one happened.
func (c *Cache) AcceptLastChange(t *targetset.Target) {
	if w := c.sourceOf(t); w != nil && w.lastEventAt.Equal(c.now) && !w.resumed {
		w.SyncedAt = c.now
	}
}

// SyncPending reads once more all that a timeout would rest on.
func (c *Cache) SyncPending() {
	for w := range c.allWatches() {
		if w.State == evaluate.Failing || w.State == evaluate.Synced && w.reader.hasPending(w) {
			w.suspected = w.State == evaluate.Synced && !w.resumed && c.now.Sub(w.lastEventAt) > quietAfter
			c.readAgain(w)
		}
	}
}

// GiveUp takes the reads of targets that are still out as failed, but for those that took longer than slow before: a
// big list cannot be read again in the time, so its watch has to do. It gives an error if a target is unreadable.
func (c *Cache) GiveUp(slow time.Duration) error {
	unreadable := c.fatal
	for w := range c.allWatches() {
		if !w.carriesVerdict() {
			continue
		}
		isLate := w.State == evaluate.Synced && !w.syncAskedAt.IsZero() && w.took < slow
		if w.State == evaluate.Syncing || isLate {
			c.markTrouble(w, evaluate.Failing, ErrUnconfirmed)
		}
		if w.State == evaluate.Failing || w.State == evaluate.Forbidden && c.isNeeded(w) {
			w.Persistent = true
			w.reader.enqueue(c, w)
			if unreadable == nil {
				unreadable = w.Err
			}
		}
	}
	return unreadable
}

// TargetsSynced tells that no watch of a target is starting or failing.
func (c *Cache) TargetsSynced() bool {
	for w := range c.targets.watches {
		if w.State == evaluate.Syncing || w.State == evaluate.Failing {
			return false
		}
	}
	return true
}

// IsSteady is false while a watch that a verdict depends on is in trouble that may pass in a moment.
func (c *Cache) IsSteady() bool {
	for w := range c.allWatches() {
		kind, isRelated := w.reader.(*relatedKind)
		if (!isRelated || kind.decisive) && w.State != evaluate.Synced && !w.Persistent && c.fatal == nil {
			return false
		}
	}
	return true
}

// HasAnswersToDecide tells that no read is under way that a verdict depends on.
func (c *Cache) HasAnswersToDecide() bool { return c.hasAnswers(false) }

// HasAnswersToExplain tells that no read is under way at all, logs aside.
func (c *Cache) HasAnswersToExplain() bool { return c.hasAnswers(true) }

func (c *Cache) hasAnswers(toExplain bool) bool {
	for w := range c.targets.watches {
		if w.isAwaited() {
			return false
		}
	}
	for _, kind := range c.related.kinds {
		if !kind.decisive && !toExplain {
			continue
		}
		if len(kind.requests) > 0 || kind.standIn != nil && kind.standIn.isAwaited() {
			return false
		}
		for _, w := range kind.watches {
			if w.isAwaited() {
				return false
			}
		}
	}
	return c.requests.running == 0 && (!toExplain || !c.isReadingContent())
}

func (w *watch) isAwaited() bool {
	return w.State == evaluate.Syncing || !w.syncAskedAt.IsZero() && w.State != evaluate.Forbidden
}
