package feed

import "time"

// Type is what an update tells.
type Type int

// The types of update.
const (
	// Synced has all of the query's objects, from a consistent read.
	Synced Type = iota
	// CaughtUp tells that every change made before Began has been sent.
	CaughtUp
	// Changed has an object that was added or changed.
	Changed
	// Deleted has the last state of an object that is gone or no longer matches.
	Deleted
	// Resumed tells that the watch is being opened again: after a cut, which is in Err, or to answer a Sync.
	// The changes that follow may be old ones, until a Synced or a CaughtUp.
	Resumed
	// Polling tells that watching is not possible; Err says why.
	Polling
	// Failing tells that the data is stale until the next Synced.
	Failing
	// Forbidden tells that no verb is allowed. The feed still tries now and then.
	Forbidden
	// Crowded ends a feed that found more than Query.MaxObjects.
	Crowded
	// KindGone ends a feed whose kind seems no longer served. A proxy's 404 looks
	// the same, so only discovery can confirm it.
	KindGone
)

// Update is one message from a feed.
type Update[T any] struct {
	Type  Type
	Items []T
	Err   error
	// Began is when the requests behind a Synced or a CaughtUp began. The data is at least that fresh.
	Began time.Time
	// Took is how long those requests lasted.
	Took time.Duration
}
