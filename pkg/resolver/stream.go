package resolver

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// Reads this close together count as one moment.
	oneMoment = 250 * time.Millisecond
	// A watch that is silent this long, with something pending, is read again.
	silenceLimit = 14 * time.Second
	// Shorter trouble changes no status. A restarting server refuses everyone for a moment.
	troubleLastsAfter = 1500 * time.Millisecond
	refusalFatalAfter = 3 * time.Second
)

// state is how far a stream can be relied on. Of several, the highest counts.
type state int

const (
	opening state = iota
	live
	broken
	refused
)

// stream is the loop's view of one feed.
type stream struct {
	query feed.Query
	// A stream reads wants of one search, or else is a side read.
	search *search
	wants  []*want
	side   *side

	stop   context.CancelFunc
	reread chan struct{}
	closed bool

	state state
	err   error
	// troubleSince is when it ceased to be live; lasting tells that this is more than a blip.
	troubleSince time.Time
	lasting      bool
	heard        time.Time
	took         time.Duration
	// behind tells that what the watch sends may be history, as after a cut, so that only a read can confirm it.
	behind bool
	// asked tells that it is being read again, and suspected that this is for its silence.
	asked, suspected, polling bool
}

func (s *stream) synced(now time.Time, took time.Duration) {
	s.state, s.err, s.lasting, s.asked, s.behind, s.heard, s.took = live, nil, false, false, false, now, took
}

func (s *stream) fail(how state, err error, now time.Time) {
	if s.state == opening || s.state == live {
		s.troubleSince = now
	}
	s.state, s.err, s.asked = how, err, false
	// Only a refusal that is repeated lasts: something may be assumed on the strength of it.
	s.lasting = s.lasting || how == refused && now.Sub(s.troubleSince) >= troubleLastsAfter
}

func (s *stream) mayBeAssumed() bool {
	return !slices.ContainsFunc(s.wants, func(w *want) bool { return !w.unreadPasses })
}

// startFeed runs a stream's feed. apply gets the updates that carry objects, and those that end it.
func startFeed[T any](l *loop, s *stream, keep func(client.Object) (T, bool), apply func(feed.Update[T])) {
	ctx, stop := context.WithCancel(l.work)
	s.stop, s.reread, s.polling = stop, make(chan struct{}, 1), l.polls
	send := func(update feed.Update[T]) {
		l.post(func() {
			if !s.closed && l.noteHealth(s, update.Type, update.Err, update.Took) {
				apply(update)
			}
		})
	}
	go (&feed.Feed[T]{Source: l.source, Query: s.query, Keep: keep, Send: send, Sync: s.reread}).Run(ctx)
}

// noteHealth tells whether there is more to do about the update.
func (l *loop) noteHealth(s *stream, update feed.Type, err error, took time.Duration) bool {
	switch update {
	case feed.Synced:
		s.synced(l.now, took)
	case feed.Changed, feed.Deleted:
		s.heard = l.now
	case feed.Resumed:
		s.behind = true
		l.noticeTrouble(s, err)
		return false
	case feed.Polling:
		s.polling = true
		about := aboutConnection
		if apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) {
			about = aboutPolling
		}
		l.notice(about, fmt.Sprintf("cannot watch %s, so polling: %v", s.query, err))
		return false
	case feed.Failing:
		l.broke(s, err)
		return false
	case feed.Forbidden, feed.Crowded, feed.KindGone:
	}
	return true
}

func (l *loop) broke(s *stream, err error) {
	if s.side == nil && (apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err)) {
		// No retry mends a field that the server cannot select by, or a kind that cannot be read.
		l.fatal = firstError(l.fatal, fmt.Errorf("reading %s: %w", s.query, err))
	} else if l.fatal == nil {
		l.noticeTrouble(s, err)
	}
	first := s.state != broken
	if s.fail(broken, err, l.now); first {
		l.touchReaders(s)
	}
}

func (l *loop) close(s *stream) {
	if s.closed = true; s.stop != nil {
		s.stop()
	}
	delete(l.streams, s)
}

func (l *loop) reread(s *stream) {
	s.asked = true
	if s.reread == nil {
		l.discover()
		return
	}
	select {
	case s.reread <- struct{}{}:
	default:
	}
}

// confirm tells whether the stream has been heard from since that time. If not
// it is read again, which has its readers judged again.
func (l *loop) confirm(s *stream, since time.Time) bool {
	if s.state != live {
		return false
	}
	if l.options.Once || !s.behind && !s.heard.Before(since) {
		return true
	}
	if !s.asked {
		l.reread(s)
	}
	return false
}

func (l *loop) allStreams() iter.Seq[*stream] {
	return func(yield func(*stream) bool) {
		for s := range l.streams {
			if !yield(s) {
				return
			}
		}
		for _, side := range l.sides.kinds {
			for _, s := range side.streams {
				if !yield(s.stream) {
					return
				}
			}
		}
	}
}

// tendStreams does what only the passing of time calls for.
func (l *loop) tendStreams() {
	for s := range l.allStreams() {
		if s.state == live && !s.asked && !s.polling && l.now.Sub(s.heard) >= silenceLimit && l.bearsOnPending(s) {
			s.suspected = true
			l.reread(s)
		}
		if s.state != broken && s.state != refused {
			continue
		}
		age := l.now.Sub(s.troubleSince)
		if s.state == broken && !s.lasting && age >= troubleLastsAfter {
			s.lasting = true
			l.touchReaders(s)
		}
		switch {
		case s.state != refused:
		case s.side == nil && !s.mayBeAssumed() && age >= refusalFatalAfter:
			l.fatal = firstError(l.fatal, s.err)
		case !s.lasting || s.side == nil && !s.mayBeAssumed():
			l.reread(s)
		}
	}
}

// bearsOnPending tells whether something that is not Current could be hidden by the stream's silence.
func (l *loop) bearsOnPending(s *stream) bool {
	if s.side != nil {
		return s.side.decisive && slices.ContainsFunc(l.sides.covered(s.side, s.query.Namespace), (*scope).awaitsPods)
	}
	return slices.ContainsFunc(s.wants, func(w *want) bool { return w.selection != nil || w.entry.result.Status != status.Current })
}

func (l *loop) touchReaders(s *stream) {
	if s.side != nil {
		l.touchFollowers(s.side, s.query.Namespace)
	}
	for _, w := range s.wants {
		if w.selection != nil {
			l.touch(w.selection.quorum.row())
		}
		for e := range l.rowsOf(w) {
			l.touch(e)
		}
	}
}
