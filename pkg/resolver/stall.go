package resolver

import (
	"context"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/text"
)

// StallError is the error of a wait that timed out by Options.StallTimeout. It is also a [context.DeadlineExceeded].
type StallError struct {
	// For is how long nothing made progress.
	For time.Duration
}

func (e StallError) Error() string { return "nothing has made progress for " + text.Duration(e.For) }

func (StallError) Unwrap() error { return context.DeadlineExceeded }

// stall follows the progress of all resources, children too.
type stall struct {
	lastProgress time.Time
	// busy counts the resources whose work shows no progress until it is done, such as an image pull.
	busy int
}

func (s *stall) update(before, after evaluate.Progress, now time.Time) {
	if after.Mark > before.Mark {
		s.lastProgress = now
	}
	s.busy += change(before.Busy, after.Busy)
}

func (l *loop) hasStalled() bool {
	limit := l.options.StallTimeout
	isPending := l.counts.Current < l.counts.Total
	return limit > 0 && !l.options.Once && isPending && l.stall.busy == 0 && l.now.Sub(l.stall.lastProgress) >= limit
}
