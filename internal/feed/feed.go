// Package feed keeps one query's objects flowing from the cluster, by watch or
// by poll, through faults and with whichever verbs the user may use.
//
// It does not use client-go's Reflector. That reads a possibly stale list, hides
// errors, retries refusals for ever, waits for a stalled stream without limit
// and cannot be asked to read again, and a deploy gate needs the opposite of each.
package feed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
)

const (
	// Reads in flight at once. Open watches do not count.
	maxReads    = 32
	defaultPoll = 2 * time.Second
	firstRetry  = 100 * time.Millisecond
	// The longest pause after a fault decides how soon a recovery is noticed.
	slowestRetry        = time.Second
	slowestRefusedRetry = time.Minute
)

// Type is what an update tells.
type Type int

// The types of update.
const (
	// Synced carries all of the query's objects, from a consistent read.
	Synced Type = iota
	// Changed carries an object that was added or changed.
	Changed
	// Deleted carries the last state of an object that is gone or no longer matches.
	Deleted
	// Resumed tells that a watch was cut and opened again. It may still be catching up.
	Resumed
	// Polling tells that watching is not possible; Err says why.
	Polling
	// Broken tells that the data is stale until the next Synced.
	Broken
	// Refused tells that no verb is allowed. The feed still tries now and then.
	Refused
	// Crowded ends a feed that found more than Query.MaxObjects.
	Crowded
	// KindGone ends a feed whose kind is no longer served.
	KindGone
)

// Update is one message from a feed.
type Update[T any] struct {
	Type  Type
	Items []T
	Err   error
	// Took is how long the read behind a Synced lasted.
	Took time.Duration
}

// Source is what the feeds of one wait share.
type Source struct {
	reader client.Reader
	// watcher is nil when polling.
	watcher  client.WithWatch
	interval time.Duration
	reads    chan struct{}
	// noStreaming saves each further feed from asking a server that has said no.
	noStreaming atomic.Bool
}

// NewSource watches if the reader can, unless a poll interval is given.
func NewSource(reader client.Reader, poll time.Duration) *Source {
	source := &Source{reader: reader, interval: poll, reads: make(chan struct{}, maxReads)}
	if poll <= 0 {
		source.watcher, _ = reader.(client.WithWatch)
		source.interval = defaultPoll
	}
	return source
}

// Feed reads one query. Set its exported fields and call Run.
type Feed[T any] struct {
	Source *Source
	Query  Query
	// Keep reduces an object to what is needed of it, or drops it.
	Keep func(client.Object) (T, bool)
	// Send may block, which holds the feed back.
	Send func(Update[T])
	// Reread makes the feed read everything again, without trusting its watch.
	Reread <-chan struct{}

	polling, mayNotList bool
	// What has worked before is not given up at a 403: a restarting server sends some.
	synced, listed, watched bool
	patience                time.Duration
}

// Run feeds until the context ends, or the last update is Crowded or KindGone.
func (f *Feed[T]) Run(ctx context.Context) {
	f.Query.Form = formFor(f.Query, f.Source.reader)
	f.polling, f.patience = f.Source.watcher == nil, firstPatience
	for retry, distrustWatch := firstRetry, false; ctx.Err() == nil; {
		began := time.Now()
		err := f.readAndFollow(ctx, distrustWatch)
		if distrustWatch = err == nil; distrustWatch || time.Since(began) > 2*slowestRetry {
			retry = firstRetry
		}
		slowest := slowestRetry
		switch {
		case err == nil || ctx.Err() != nil:
			continue
		case errors.Is(err, errCrowded):
			f.Send(Update[T]{Type: Crowded})
			return
		case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
			f.Send(Update[T]{Type: KindGone, Err: err})
			return
		case apierrors.IsForbidden(err) && !f.synced:
			f.Send(Update[T]{Type: Refused, Err: &RefusedError{Query: f.Query, Err: err}})
			f.mayNotList, f.polling, slowest = false, f.Source.watcher == nil, slowestRefusedRetry
		default:
			f.Send(Update[T]{Type: Broken, Err: err})
		}
		retry = min(retry, slowest)
		distrustWatch = f.pause(ctx, kube.RetryDelay(err, wait.Jitter(retry, 0.25)))
		retry *= 3
	}
}

// readAndFollow returns nil when it is time to read again though nothing is wrong.
func (f *Feed[T]) readAndFollow(ctx context.Context, distrustWatch bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	select {
	case f.Source.reads <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	began := time.Now()
	read, err := f.read(ctx, distrustWatch)
	<-f.Source.reads
	if err != nil {
		return err
	}
	if read.version == "" && read.watch == nil && !f.polling {
		// With no version to watch from, a change made in answer to the update could be missed.
		read.watch, _ = f.open(ctx, watchFrom(""))
	}
	select {
	case <-f.Reread: // This read answers it.
	default:
	}
	f.synced = true
	f.Send(Update[T]{Type: Synced, Items: read.items, Took: time.Since(began)})

	if !f.polling {
		if err := f.follow(ctx, read.watch, read.version); !f.cannotWatch(err) {
			return err
		}
	}
	f.pause(ctx, f.Source.interval)
	return nil
}

// cannotWatch turns to polling if the error says that no watch will work.
func (f *Feed[T]) cannotWatch(err error) bool {
	if f.watched || !apierrors.IsForbidden(err) && !apierrors.IsMethodNotSupported(err) {
		return false
	}
	f.polling = true
	f.Send(Update[T]{Type: Polling, Err: err})
	return true
}

// pause tells whether it was cut short by a request to read again.
func (f *Feed[T]) pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-f.Reread:
		return true
	case <-time.After(length):
	case <-ctx.Done():
	}
	return false
}
