package printer

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
)

const (
	// A burst of events shares one write, which comes at most this much later.
	flushDelay = 50 * time.Millisecond
	flushSize  = 32 << 10
)

// stream is a printer that writes while the wait goes on. It writes only whole
// lines, so that another writer to the same log cannot cut into one.
type stream struct {
	w io.Writer
	// render and tick never run at once. tick is optional, and runs every period.
	render func(*bytes.Buffer, resolver.Event) error
	tick   func(*bytes.Buffer)
	period time.Duration

	flushTimer *time.Timer
	stop       func()

	mu     sync.Mutex
	buffer bytes.Buffer
	err    error
}

// Print returns the first error of any write so far.
func (s *stream) Print(event resolver.Event) error {
	last := event.Type == resolver.SummaryEvent
	if last {
		s.halt()
	}
	err := s.add(event, last)
	if err != nil {
		s.halt()
	}
	return err
}

func (s *stream) add(event resolver.Event, last bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return s.err
	}
	if !last && s.stop == nil {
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
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { s.run(done) })
	s.stop = func() {
		close(done)
		running.Wait()
	}
}

func (s *stream) halt() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}

// run ends with a failed write too, as a caller may then send no summary.
func (s *stream) run(done <-chan struct{}) {
	var ticks <-chan time.Time
	if s.tick != nil {
		ticks = time.Tick(s.period)
	}
	for healthy := true; healthy; {
		select {
		case <-done:
			return
		case <-s.flushTimer.C:
			healthy = s.flushAfter(nil)
		case <-ticks:
			healthy = s.flushAfter(s.tick)
		}
	}
}

func (s *stream) flushAfter(write func(*bytes.Buffer)) (healthy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if write != nil {
		write(&s.buffer)
	}
	s.flush()
	return s.err == nil
}

func (s *stream) flush() {
	if s.err == nil {
		_, s.err = s.buffer.WriteTo(s.w)
	}
}
