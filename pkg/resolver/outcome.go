package resolver

import (
	"context"
	"errors"
	"time"

	"github.com/kwait/kwait/pkg/status"
)

const (
	// Of the overtime after the outcome or the deadline, logs get what reading leaves.
	overtime        = 1900 * time.Millisecond
	lastReadWithin  = 1500 * time.Millisecond
	sideReadsWithin = time.Second
	// A watch that spoke this recently is not suspected of silence.
	watchFreshFor = 2 * time.Second
)

var errUnconfirmed = errors.New("the cluster did not answer the last read in time")

// wait runs the phases of a wait: until an outcome or the deadline, the last read, the diagnosis.
func (l *loop) wait(ctx context.Context) (Outcome, error) {
	l.discover()
	var outcome Outcome
	var cause error
	decided := func() bool {
		outcome, cause = l.decide()
		return outcome != ""
	}
	inTime := l.pump(ctx, decided)
	if !inTime && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return OutcomeInterrupted, ctx.Err()
	}
	if !inTime {
		ctx = l.work
	}
	ctx, cancel := context.WithTimeout(ctx, overtime)
	defer cancel()
	if !inTime {
		l.readLast()
		l.pumpFor(ctx, lastReadWithin, func() bool { return decided() || l.answered() })
		if outcome == "" {
			outcome, cause = l.decideLast(context.DeadlineExceeded)
		}
	}
	if outcome == OutcomeFailed || outcome == OutcomeTimeout {
		l.ending = true
		if inTime {
			l.pumpFor(ctx, sideReadsWithin, l.answered)
		}
		l.readLogs(outcome)
		l.pump(ctx, l.logsAnswered)
		l.noticeWhatIsMissing()
	}
	return outcome, cause
}

func (l *loop) pumpFor(ctx context.Context, limit time.Duration, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	l.pump(ctx, done)
}

// decide gives no outcome while the wait is to go on.
func (l *loop) decide() (Outcome, error) {
	if l.options.Once {
		if !l.answered() || l.worthRetrying() {
			return "", nil
		}
		return l.decideLast(nil)
	}
	left := l.counts.Total - l.counts.Current
	if left > 0 {
		l.metSince = time.Time{}
	}
	stops := !l.options.KeepGoing || l.fatal != nil || left == l.counts.Failed+l.overdue
	switch {
	case l.fatal != nil && l.counts.Failed == 0:
		return OutcomeError, l.fatal
	case l.counts.Failed > 0 && stops:
		return OutcomeFailed, nil
	case l.overdue > 0 && stops:
		return OutcomeTimeout, context.DeadlineExceeded
	case left == 0 && l.confirmMet():
		return OutcomeMet, nil
	}
	return "", nil
}

// confirmMet reads again all but the watch that brought the good news. A dead
// watch looks like an idle one, and one that lags like one that is up to date.
func (l *loop) confirmMet() bool {
	justMet := l.metSince.IsZero()
	if justMet {
		l.metSince = l.now
	}
	confirmed := true
	for s := range l.streams {
		since := l.metSince
		switch {
		case s.polling:
			since = since.Add(-oneMoment - s.took)
		case l.lastPending == nil:
			since = since.Add(-watchFreshFor) // First reads that found all ready are one look.
		case justMet && s != l.lastPending.stream:
			s.behind = true
		}
		if s.state != refused && !l.confirm(s, since) {
			confirmed = false
		}
	}
	return confirmed
}

// readLast reads once more all that a timeout would rest on.
func (l *loop) readLast() {
	l.lastReadAt = l.now
	for s := range l.allStreams() {
		if s.state == broken || s.state == live && l.bearsOnPending(s) {
			s.suspected = s.state == live && !s.polling && !s.behind && l.now.Sub(s.heard) > watchFreshFor
			l.reread(s)
		}
	}
	l.readLogs(OutcomeTimeout)
}

// decideLast gives the outcome when there is no more time.
func (l *loop) decideLast(timeout error) (Outcome, error) {
	l.lastLook = true
	unreadable := l.fatal
	for s := range l.streams {
		// A big list cannot be read again in the time; its watch has to do.
		if s.state == opening || s.state == live && s.asked && s.took < lastReadWithin/3 {
			s.fail(broken, errUnconfirmed, l.now)
		}
		if s.state == broken || s.state == refused && !s.mayBeAssumed() {
			s.lasting = true
			unreadable = firstError(unreadable, s.err)
			l.touchReaders(s)
		}
	}
	for e := range l.rows() {
		if e.result.Status != status.Current {
			l.touch(e)
		}
	}
	l.settle()
	switch {
	case l.counts.Failed > 0:
		return OutcomeFailed, nil
	case unreadable != nil:
		return OutcomeError, unreadable
	case l.counts.Current < l.counts.Total:
		return OutcomeTimeout, timeout
	case l.options.Once || l.confirmMet():
		return OutcomeMet, nil
	default:
		return OutcomeError, errUnconfirmed
	}
}

// firstError is the first that is not nil.
func firstError(first, second error) error {
	if first != nil {
		return first
	}
	return second
}

// answered tells that no read is under way.
func (l *loop) answered() bool {
	for s := range l.allStreams() {
		if s.state == opening || s.asked && s.state != refused {
			return false
		}
	}
	return l.requests.scales == 0 && !l.sides.requested
}

// worthRetrying tells that a single look has met trouble which may pass in a moment.
func (l *loop) worthRetrying() bool {
	for s := range l.streams {
		if s.state != live && !s.lasting && l.fatal == nil {
			return true
		}
	}
	return false
}
