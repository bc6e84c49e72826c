package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
)

const (
	// logTail is how many of the lines over the rate limit are kept. They are the last ones, which tell the most.
	logTail = 20
	// A longer line is cut.
	maxLogLine = 4096
)

var (
	// The kubelet reports its own errors, such as that it has removed the run, as a line with no timestamp.
	errNoLog        = errors.New("the kubelet cannot read it")
	errLogNotOpened = errors.New("its node does not answer")
)

// logCursor is how far a container's log has been read, over all its runs.
type logCursor struct {
	newest time.Time
	// atNewest counts the lines read whose timestamp equals newest.
	atNewest int
}

func (c *logCursor) advance(at time.Time) {
	if at.After(c.newest) {
		*c = logCursor{newest: at}
	}
	if at.Equal(c.newest) {
		c.atNewest++
	}
}

// logStream is one read of one run of a container. Its goroutine adds lines, and the cache's goroutine takes them.
type logStream struct {
	run      evaluate.LogRun
	template LogLine
	limiter  *rate.Limiter

	mutex    sync.Mutex
	openedAt time.Time
	// lines came within the rate limit. tail has the last lines that came over it, and omitted counts the rest.
	lines, tail []LogLine
	omitted     int
}

func (c *Cache) openLogStream(log *followedLog, run evaluate.LogRun) *logStream {
	s := &logStream{
		run: run, limiter: c.follower.limiter,
		template: LogLine{Workload: log.workload, Pod: log.Pod.Name, Container: log.Container, Attempt: run.Attempt},
	}
	namespace, cursor := log.Pod.Namespace, log.cursor
	go func() {
		err := c.readLogStream(s, namespace, &cursor)
		c.send(func() { c.endLogStream(log, cursor, err) })
	}()
	return s
}

func (c *Cache) readLogStream(s *logStream, namespace string, cursor *logCursor) error {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	unanswered := time.AfterFunc(requestTimeout, cancel)
	options := kube.LogOptions{Container: s.template.Container, Previous: s.run.Previous, Since: cursor.newest}
	body, err := c.Client.FollowLogs(ctx, namespace, s.template.Pod, options)
	if !unanswered.Stop() && err != nil {
		return errLogNotOpened
	}
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	s.mutex.Lock()
	s.openedAt = time.Now()
	s.mutex.Unlock()

	return scanLog(body, cursor, func(at time.Time, line string) {
		if isFirst := s.add(at, line); isFirst {
			c.send(func() { c.follower.lines = append(c.follower.lines, s.take(false)...) })
		}
	})
}

// scanLog passes on the lines after the cursor, and moves it.
func scanLog(log io.Reader, cursor *logCursor, emit func(at time.Time, line string)) error {
	reader := bufio.NewReaderSize(log, maxLogLine)
	// The times of standard output and standard error can cross, so they are only compared up to the first new line.
	seen, repeats := *cursor, true
	for {
		line, err := readLine(reader)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		stamp, content, _ := strings.Cut(line, " ")
		at, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil {
			return fmt.Errorf("%w: %s", errNoLog, line)
		}
		if at.Equal(seen.newest) {
			seen.atNewest--
		}
		repeats = repeats && (at.Before(seen.newest) || at.Equal(seen.newest) && seen.atNewest >= 0)
		if !repeats {
			cursor.advance(at)
			emit(at, text.Clip(content))
		}
	}
}

// readLine gives only the start of a line that is too long. A line that a lost connection has cut comes with an error.
func readLine(reader *bufio.Reader) (string, error) {
	start, err := reader.ReadSlice('\n')
	line := string(start)
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

// add stores a line. It reports whether the line is the first of a batch, for which the cache's goroutine must be
// woken.
func (s *logStream) add(at time.Time, content string) (isFirst bool) {
	line := s.template
	line.Time, line.Text = at, content
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.tail) == 0 && s.limiter.Allow() {
		s.lines = append(s.lines, line)
		return len(s.lines) == 1
	}
	if s.tail = append(s.tail, line); len(s.tail) > logTail {
		s.tail = s.tail[1:]
		s.omitted++
	}
	return false
}

func (s *logStream) take(withTail bool) []LogLine {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	lines := s.lines
	s.lines = nil
	if withTail && len(s.tail) > 0 {
		s.tail[0].Omitted = s.omitted
		lines = slices.Concat(lines, s.tail)
		s.tail, s.omitted = nil, 0
	}
	return lines
}

func (s *logStream) isOpenSince(moment time.Time) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return !s.openedAt.IsZero() && !s.openedAt.After(moment)
}
