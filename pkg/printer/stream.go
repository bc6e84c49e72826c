package printer

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
)

const (
	// A burst of events shares one write, which comes at most this much later.
	flushDelay = 50 * time.Millisecond
	flushSize  = 32 << 10
)

var errStopped = errors.New("the printer was stopped")

// stream is a printer that writes while the wait goes on. It writes only whole lines, so that another writer to the
// same log cannot cut into one.
type stream struct {
	w    io.Writer
	done <-chan struct{}
	// render and tick never run at once. tick is optional, and runs every period.
	render func(*bytes.Buffer, resolver.Event) error
	tick   func(*bytes.Buffer)
	period time.Duration

	// dropped is true if the caller no longer has the printer.
	dropped atomic.Bool

	mutex  sync.Mutex
	buffer bytes.Buffer
	err    error
	// A timer is nil while it is not needed. No goroutine waits for one, so a printer that is dropped leaves none.
	flushTimer, tickTimer *time.Timer
}

// handle is the caller's reference to a stream. The stream's timers do not refer to the handle, so it is garbage
// collected when the caller drops it, and that stops the timers.
type handle struct{ *stream }

func (s *stream) printer() Printer {
	h := &handle{s}
	runtime.AddCleanup(h, func(s *stream) { s.dropped.Store(true) }, s)
	return h
}

// Print returns the first error of any write so far.
func (s *stream) Print(event resolver.Event) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return s.err
	}
	s.err = s.render(&s.buffer, event)
	if event.Type == resolver.SummaryEvent {
		s.stopTimers()
		s.flush()
		return s.err
	}
	if s.buffer.Len() >= flushSize {
		s.flush()
	}
	if s.flushTimer == nil && s.buffer.Len() > 0 {
		s.flushTimer = time.AfterFunc(flushDelay, s.onFlushTimer)
	}
	if s.tickTimer == nil && s.tick != nil {
		s.tickTimer = time.AfterFunc(s.period, s.onTickTimer)
	}
	return s.err
}

func (s *stream) stopTimers() {
	for _, timer := range []*time.Timer{s.flushTimer, s.tickTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
	s.flushTimer, s.tickTimer = nil, nil
}

func (s *stream) onFlushTimer() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.flushTimer != nil {
		s.flushTimer = nil
		s.flush()
	}
}

// onTickTimer also stops after a failed write, since the caller may then send no summary.
func (s *stream) onTickTimer() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.tickTimer == nil || s.err != nil || s.dropped.Load() {
		return
	}
	s.tickTimer.Reset(s.period)
	s.tick(&s.buffer)
	s.flush()
}

func (s *stream) flush() {
	select {
	case <-s.done:
		s.err = errStopped
	default:
	}
	if s.err == nil {
		_, s.err = s.buffer.WriteTo(s.w)
	}
}
