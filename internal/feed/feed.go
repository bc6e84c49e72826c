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
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
)

const (
	// Reads in flight at once. Open watches do not count.
	maxReads    = 32
	defaultPoll = 2 * time.Second
	firstRetry  = 100 * time.Millisecond
	// The longest pause after a fault decides how soon a recovery is noticed.
	slowestRetry          = time.Second
	slowestForbiddenRetry = time.Minute
	// After this many good reads in a row whose watch failed, the feed polls.
	maxFailedWatches = 3
)

// Type is what an update tells.
type Type int

// The types of update.
const (
	// Synced carries all of the query's objects, from a consistent read.
	Synced Type = iota
	// CaughtUp tells that every change made before Began has been sent.
	CaughtUp
	// Changed carries an object that was added or changed.
	Changed
	// Deleted carries the last state of an object that is gone or no longer matches.
	Deleted
	// Resumed tells that a watch was cut and is being opened again. Nothing tells
	// when it has caught up: only a Synced or a CaughtUp proves that the data is fresh.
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
	// Took is how long the read behind a Synced lasted.
	Took time.Duration
}

// Source is what the feeds of one wait share.
type Source struct {
	client   kube.Interface
	polls    bool
	interval time.Duration
	reads    chan struct{}
	// noStreaming saves each further feed from asking a server that has said no.
	noStreaming atomic.Bool
}

// NewSource watches if the reader can, unless a poll interval is given.
func NewSource(cluster kube.Interface, poll time.Duration) *Source {
	source := &Source{client: cluster, polls: true, interval: poll, reads: make(chan struct{}, maxReads)}
	if poll <= 0 {
		source.polls, source.interval = !cluster.CanWatch(), defaultPoll
	}
	return source
}

// Polls tells that no feed of the source watches.
func (s *Source) Polls() bool { return s.polls }

// Feed reads one query. Set its exported fields and call Run.
type Feed[T any] struct {
	Source *Source
	Query  Query
	// Keep reduces an object to what is needed of it, or drops it.
	Keep func(client.Object) (T, bool)
	// Send may block, which holds the feed back.
	Send func(Update[T])
	// Sync asks for proof of freshness. The answer is a Synced or a CaughtUp that
	// began after the request, or an error. A read under way is finished first.
	Sync <-chan struct{}

	polling, onlyGet, streamStalls, onlyStreams bool
	// What has worked before is not given up at a 403: a restarting server sends some.
	synced, watched bool
	failedWatches   int
	patience, retry time.Duration
}

// Run feeds until the context ends, or the last update is Crowded or KindGone.
func (f *Feed[T]) Run(ctx context.Context) {
	ctx = kube.Quietly(ctx)
	if f.Query.Form == Typed && !scheme.Scheme.Recognizes(f.Query.Kind) {
		f.Query.Form = Unstructured
	}
	f.polling, f.patience, f.retry = f.Source.polls, firstPatience, firstRetry
	for reread, ended := false, false; !ended && ctx.Err() == nil; {
		select {
		case <-f.Sync:
			reread = true
		default:
		}
		round := newRound(ctx, f.Sync)
		ended = f.play(round.ctx, reread, round.listen)
		reread = round.end()
	}
}

// play reads once, follows the changes for as long as it can, and pauses.
func (f *Feed[T]) play(ctx context.Context, reread bool, listen func()) (ended bool) {
	// A first read, and one that was asked for, are let finish: on a slow server none might otherwise.
	if f.synced && !reread {
		listen()
	}
	began := time.Now()
	read, err := f.readInTurn(ctx, reread)
	listen()
	if err == nil {
		err = f.publish(ctx, read)
	} else {
		f.failedWatches = 0
	}
	if err == nil || time.Since(began) > 2*slowestRetry {
		f.retry = firstRetry
	}
	return err != nil && ctx.Err() == nil && f.report(ctx, err)
}

// publish sends a reading, and returns when the next one is due.
func (f *Feed[T]) publish(ctx context.Context, read reading[T]) error {
	f.synced, f.Query.MaxObjects = true, 0
	f.Send(Update[T]{Type: Synced, Items: read.items, Began: read.began, Took: read.took})
	if !f.polling {
		worked, err := f.follow(ctx, read.sequel)
		if errors.Is(err, kube.ErrUnsupported) && !f.onlyStreams {
			f.onlyStreams = true
			return nil
		}
		if worked {
			f.failedWatches = 0
		}
		if worked || ctx.Err() != nil || !f.givesUpWatching(err, read.byGet) {
			return err
		}
		f.polling = true
		f.Send(Update[T]{Type: Polling, Err: err})
	}
	f.onlyGet = read.byGet
	pause(ctx, f.Source.interval)
	return nil
}

// givesUpWatching takes note of a watch that failed right after a good read.
func (f *Feed[T]) givesUpWatching(err error, byGet bool) bool {
	f.failedWatches++
	return !f.watched && (byGet || isRefusal(err)) || f.failedWatches >= maxFailedWatches
}

// report tells of an error, and pauses unless it ends the feed.
func (f *Feed[T]) report(ctx context.Context, err error) (ended bool) {
	slowest := slowestRetry
	switch {
	case errors.Is(err, errCrowded):
		f.Send(Update[T]{Type: Crowded})
		return true
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err) && !scheme.Scheme.Recognizes(f.Query.Kind):
		f.Send(Update[T]{Type: KindGone, Err: err})
		return true
	case apierrors.IsForbidden(err) && !f.synced:
		f.Send(Update[T]{Type: Forbidden, Err: &ForbiddenError{Query: f.Query, Err: err}})
		slowest = slowestForbiddenRetry
	default:
		f.Send(Update[T]{Type: Failing, Err: err})
	}
	f.retry = min(f.retry, slowest)
	pause(ctx, kube.RetryDelay(err, wait.Jitter(f.retry, 0.25)))
	f.retry *= 3
	return false
}

// isRefusal tells that the server will not serve this verb, though it may another.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
