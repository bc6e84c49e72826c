package cluster

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
)

// ErrUnconfirmed ends a wait with no verdict, because a read that the verdict needs was not answered in time.
var ErrUnconfirmed = errors.New("the cluster did not answer the last read in time")

// provesSuccess tells that a success rests on the watch, because it reads targets or children.
func (w *watch) provesSuccess() bool {
	kind, isRelated := w.reader.(*relatedKind)
	return !isRelated || kind.provesSuccess
}

// successWatches gives the watches that must be fresh for the wait to succeed.
func (c *Cache) successWatches() iter.Seq[*watch] {
	return func(yield func(*watch) bool) {
		for w := range c.allWatches() {
			isNeeded := w.provesSuccess() && w.State != evaluate.Forbidden || w.confirms && w.State == evaluate.Synced
			if isNeeded && !yield(w) {
				return
			}
		}
	}
}

// SyncedSince tells whether every watch that a success rests on has been read since the moment.
func (c *Cache) SyncedSince(moment time.Time) bool {
	for w := range c.successWatches() {
		if !w.SyncedSince(workload.Latest(moment, w.neededSince)) {
			return false
		}
	}
	return true
}

// SyncSince asks for the reads that would make SyncedSince true.
func (c *Cache) SyncSince(moment time.Time) {
	for w := range c.successWatches() {
		c.syncSince(w, workload.Latest(moment, w.neededSince))
	}
}

// AcceptLastChange counts the target's watch as freshly read, if it has just reported a change and was never cut. A
// watch sends changes in order, so all its objects were as the cache has them when that change happened.
func (c *Cache) AcceptLastChange(t *targetset.Target) {
	for w := range c.allWatches() {
		if w.confirms {
			return // Fresh pods or revisions may be of a later release than the one that a lagging watch shows.
		}
	}
	if w := c.sourceOf(t); w != nil && w.lastEventAt.Equal(c.now) && !w.resumed {
		w.SyncedAt = c.now
	}
}

// SyncPending lists again each watch that is failing or has something pending, so that no timeout rests on stale data.
func (c *Cache) SyncPending() {
	for w := range c.allWatches() {
		if w.State == evaluate.Failing || w.State == evaluate.Synced && w.reader.hasPending(w) {
			w.suspected = w.State == evaluate.Synced && !w.resumed && c.now.Sub(w.lastEventAt) > quietAfter
			c.readAgain(w)
		}
	}
}

// GiveUp marks the watches of targets and children as failed if their reads are still unanswered. It spares a watch
// whose last list took at least slow: such a list cannot be repeated in the time left, so the watch's events must do.
// It gives an error if a target or a child cannot be read.
func (c *Cache) GiveUp(slow time.Duration) error {
	unreadable := c.fatal
	for w := range c.allWatches() {
		if !w.provesSuccess() {
			continue
		}
		isLate := w.State == evaluate.Synced && !w.syncAskedAt.IsZero() && w.took < slow
		if w.State == evaluate.Syncing || isLate {
			c.markTrouble(w, evaluate.Failing, ErrUnconfirmed)
		}
		if w.State == evaluate.Failing || w.State == evaluate.Forbidden && c.isNeeded(w) {
			w.Persistent = true
			w.reader.enqueue(c, w)
			unreadable = cmp.Or(unreadable, w.Err)
		}
	}
	return unreadable
}

// TargetsSynced tells that no watch of a target is starting or failing.
func (c *Cache) TargetsSynced() bool { return !c.hasTargetWatchIn(evaluate.Syncing, evaluate.Failing) }

func (c *Cache) hasTargetWatchIn(states ...evaluate.ReadState) bool {
	for w := range c.targets.watches {
		if slices.Contains(states, w.State) {
			return true
		}
	}
	return false
}

// IsSteady is false while a watch that a verdict depends on is starting, or has an error that may pass in a moment.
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

// HasAnswersToExplain tells that no read is under way, other than those that HasLogs waits for.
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
