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
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/redact"
)

const (
	firstBackoff = 100 * time.Millisecond
	// The longest pause after a fault decides how soon a recovery is noticed.
	maxBackoff          = time.Second
	maxForbiddenBackoff = time.Minute
	// After this many good reads in a row whose watch failed, the feed polls.
	maxFailedWatches = 3
)

// Feed reads one query. Set its exported fields and call Run.
type Feed[T any] struct {
	Source *Source
	Query  Query
	// Keep reduces an object to what is needed of it, or drops it. The object's messages have been redacted.
	Keep func(client.Object) (T, bool)
	// Send may block, which holds the feed back.
	Send func(Update[T])
	// Sync asks for proof of freshness. The answer is an error, or a Synced or a CaughtUp whose read began after the
	// request. The feed first finishes its first read, or the read for an earlier Sync.
	Sync <-chan struct{}

	// version is the resource version up to which all changes have been sent. It is empty while the feed is failing.
	version string
	// objects counts those that match the query, kept or not.
	objects int
	// listTook is how long the last full list took.
	listTook time.Duration

	// What the feed has learnt of the server and the user's rights.
	polling, onlyGet              bool
	streamStalls, cannotResume    bool
	failedWatches, failedCatchUps int
	// A 403 for a list or a watch that has worked before counts as an outage, since a restarting server sends some.
	hasSynced, hasWatched bool

	timeout, backoff time.Duration
}

// Run feeds until the context ends, or the last update is Crowded or KindGone.
func (f *Feed[T]) Run(ctx context.Context) {
	ctx = kube.Quietly(ctx)
	send := f.Send
	f.Send = func(update Update[T]) {
		update.Err = redact.Error(update.Err)
		send(update)
	}
	if f.Query.Form == Typed && !scheme.Scheme.Recognizes(f.Query.Kind) {
		f.Query.Form = Unstructured
	}
	f.polling, f.timeout, f.backoff = f.Source.polls, minTimeout, firstBackoff
	for interrupted, ended := false, false; !ended && ctx.Err() == nil; {
		attempt := newAttempt(ctx, f.Sync, interrupted)
		ended = f.listAndWatch(attempt)
		interrupted = attempt.end()
	}
}

// listAndWatch reads once, follows the changes for as long as it can, and pauses.
func (f *Feed[T]) listAndWatch(a *attempt) (ended bool) {
	// A first read, and one that answers a Sync, are not interrupted: on a slow server none might ever finish.
	if f.hasSynced && !a.answersSync {
		a.allowInterrupt()
	}
	began := time.Now()
	read, err := f.readInTurn(a.ctx, a.answersSync)
	a.allowInterrupt()
	if err == nil {
		f.publish(read)
		err = f.watchOrPause(a.ctx, read)
	} else {
		f.failedWatches = 0
	}
	if err == nil || time.Since(began) > 2*maxBackoff {
		f.backoff = firstBackoff
	}
	if err == nil || a.ctx.Err() != nil {
		return false
	}
	return f.report(a.ctx, err)
}

func (f *Feed[T]) publish(read listing[T]) {
	f.hasSynced, f.Query.MaxObjects = true, 0
	f.version, f.objects = read.version, read.objects
	update := Update[T]{Type: Synced, Items: read.items, Began: read.began, Took: read.took}
	if read.caughtUp {
		update.Type = CaughtUp
	} else {
		f.listTook = read.took
	}
	f.Send(update)
}

// watchOrPause follows the watch, or waits for the poll interval, and returns when the next read is due.
func (f *Feed[T]) watchOrPause(ctx context.Context, read listing[T]) error {
	if !f.polling {
		worked, err := f.follow(ctx, read)
		if worked {
			f.failedWatches = 0
		}
		if worked || ctx.Err() != nil {
			return err
		}
		f.failedWatches++
		neverAllowed := !f.hasWatched && (read.byGet || isRefusal(err))
		if !neverAllowed && f.failedWatches < maxFailedWatches {
			return err
		}
		f.polling = true
		f.Send(Update[T]{Type: Polling, Err: err})
	}
	f.onlyGet = read.byGet
	kube.Pause(ctx, f.Source.interval)
	return nil
}

// report sends an error as an update, and backs off unless the error ends the feed.
func (f *Feed[T]) report(ctx context.Context, err error) (ended bool) {
	f.version = ""
	limit := maxBackoff
	switch {
	case errors.Is(err, errCrowded):
		f.Send(Update[T]{Type: Crowded})
		return true
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err) && !scheme.Scheme.Recognizes(f.Query.Kind):
		f.Send(Update[T]{Type: KindGone, Err: err})
		return true
	case apierrors.IsForbidden(err) && !f.hasSynced:
		f.Send(Update[T]{Type: Forbidden, Err: f.Query.explainRefusal(err)})
		limit = maxForbiddenBackoff
	default:
		f.Send(Update[T]{Type: Failing, Err: err})
	}
	f.backoff = min(f.backoff, limit)
	kube.Pause(ctx, kube.RetryDelay(err, wait.Jitter(f.backoff, 0.25)))
	f.backoff *= 3
	return false
}

// isRefusal tells that the server will not serve this verb, though it may another.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}
