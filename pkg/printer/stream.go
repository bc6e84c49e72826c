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

	flushTimer *time.Timer
	stopTimers func()
	// dropped tells that the caller no longer has the printer.
	dropped atomic.Bool

	mutex  sync.Mutex
	buffer bytes.Buffer
	err    error
}

// handle is what the caller holds of a stream. The stream's goroutine does not refer to it, so it can be collected.
type handle struct{ *stream }

func (s *stream) printer() Printer {
	h := &handle{s}
	runtime.AddCleanup(h, func(s *stream) { s.dropped.Store(true) }, s)
	return h
}

// Print returns the first error of any write so far.
func (s *stream) Print(event resolver.Event) error {
	last := event.Type == resolver.SummaryEvent
	if last {
		s.stop()
	}
	err := s.add(event, last)
	if err != nil {
		s.stop()
	}
	return err
}

func (s *stream) add(event resolver.Event, last bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return s.err
	}
	if !last && s.stopTimers == nil {
		s.start()
	}
	wasEmpty := s.buffer.Len() == 0
	s.err = s.render(&s.buffer, event)
	switch {
	case last || s.buffer.Len() >= flushSize:
		s.flush()
	case wasEmpty && s.buffer.Len() > 0:
		s.flushTimer.Reset(flushDelay)
	}
	return s.err
}

func (s *stream) start() {
	s.flushTimer = time.NewTimer(flushDelay)
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { s.run(stopped) })
	s.stopTimers = func() {
		close(stopped)
		running.Wait()
	}
}

func (s *stream) stop() {
	if s.stopTimers != nil {
		s.stopTimers()
		s.stopTimers = nil
	}
}

// run also ends with a failed write, as a caller may then send no summary.
func (s *stream) run(stopped <-chan struct{}) {
	var ticks <-chan time.Time
	if s.tick != nil {
		ticks = time.Tick(s.period)
	}
	for healthy := true; healthy; {
		select {
		case <-stopped:
			return
		case <-s.done:
			return
		case <-s.flushTimer.C:
			healthy = s.flushAfter(nil)
		case <-ticks:
			if s.dropped.Load() {
				s.flushAfter(nil)
				return
			}
			healthy = s.flushAfter(s.tick)
		}
	}
}

func (s *stream) flushAfter(write func(*bytes.Buffer)) (healthy bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if write != nil {
		write(&s.buffer)
	}
	s.flush()
	return s.err == nil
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
