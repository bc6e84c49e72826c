package cluster

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

const (
	maxLogStreams = 10
	// All streams together pass on logBurst lines at once, and then logRate in a second.
	logBurst, logRate = 2000, 200
	logRetryAfter     = time.Second
	// The stream of a running container is taken to have caught up once it has been open for this long.
	logCatchUp = 400 * time.Millisecond
)

// LogLine is a line of a container that is followed.
type LogLine struct {
	// Workload is the resource whose evaluation asked for the log.
	Workload       target.ID
	Pod, Container string
	Attempt        int
	Time           time.Time
	Text           string
	// Omitted counts the lines before it that were left out.
	Omitted int
}

// follower keeps the logs of containers flowing, each through one stream at a time.
type follower struct {
	logs map[containerKey]*followedLog
	// waiting are the logs that have a run to read but no stream, and open are those that have a stream.
	waiting, open []*followedLog
	limiter       *rate.Limiter
	lines         []LogLine
	// refused tells that the user or the client cannot read logs at all.
	refused bool
}

type containerKey struct {
	pod       types.UID
	container string
}

type followedLog struct {
	evaluate.Log
	workload target.ID
	// finished is the last attempt that has been read to its end.
	finished  int
	cursor    logCursor
	wasOpened bool
	// stream is nil unless the log is being read.
	stream  *logStream
	retryAt time.Time
	err     error
}

func newFollower() follower {
	return follower{logs: map[containerKey]*followedLog{}, limiter: rate.NewLimiter(logRate, logBurst)}
}

// nextRun gives the container's first run that has not been read to its end, if there is one.
func (l *followedLog) nextRun() (evaluate.LogRun, bool) {
	for _, run := range l.Runs {
		if run.Attempt > l.finished {
			return run, true
		}
	}
	return evaluate.LogRun{}, false
}

func (f *follower) want(workload target.ID, wanted evaluate.Log) {
	key := containerKey{wanted.Pod.UID, wanted.Container}
	if f.logs[key] == nil {
		f.logs[key] = &followedLog{workload: workload}
	}
	log := f.logs[key]
	if !slices.Equal(log.Runs, wanted.Runs) {
		log.Log, log.retryAt = wanted, time.Time{}
		f.enqueue(log)
	}
}

func (f *follower) enqueue(log *followedLog) {
	if _, unread := log.nextRun(); unread && log.stream == nil && !f.refused && !slices.Contains(f.waiting, log) {
		f.waiting = append(f.waiting, log)
	}
}

// openLogs gives the free streams to the logs that have waited longest.
func (c *Cache) openLogs() {
	f := &c.follower
	f.waiting = slices.DeleteFunc(f.waiting, func(log *followedLog) bool {
		run, unread := log.nextRun()
		if !unread {
			return true
		}
		if len(f.open) == maxLogStreams || c.now.Before(log.retryAt) {
			return false
		}
		log.stream = c.openLogStream(log, run)
		f.open = append(f.open, log)
		return true
	})
}

// endLogStream passes on the last lines of a stream that has ended, and decides whether its run is read again.
func (c *Cache) endLogStream(log *followedLog, cursor logCursor, err error) {
	f := &c.follower
	run := log.stream.run
	f.lines = append(f.lines, log.stream.take(true)...)
	f.open = slices.DeleteFunc(f.open, func(open *followedLog) bool { return open == log })
	log.wasOpened = log.wasOpened || log.stream.isOpenSince(c.now)
	log.stream, log.cursor, log.err = nil, cursor, err

	isRemoved := apierrors.IsBadRequest(err) || errors.Is(err, errNoLog)
	switch next, _ := log.nextRun(); {
	case apierrors.IsForbidden(err):
		f.refused, f.waiting = true, nil
		c.notices.add("not allowed to read logs (pods/log), so none is followed; `kwait rbac` prints the rights needed")
	case errors.Is(err, kube.ErrUnsupported):
		f.refused, f.waiting = true, nil
		c.notices.add("this client cannot follow logs")
	case kube.IsAbsent(err, log.Pod.Name):
		log.Runs = nil
		if !log.wasOpened {
			c.notices.add(log.Pod.String() + " was deleted before its log could be read")
		}
	case run.Ended && (err == nil || isRemoved):
		// A stream that is cut can end as cleanly as one whose container has exited. So a run is finished only by a stream
		// that was opened after the run had ended.
		log.finished, log.err = run.Attempt, nil
	case next == run:
		log.retryAt = c.now.Add(logRetryAfter)
	}
	f.enqueue(log)
}

// releaseLogs passes on the last lines of the streams that are over the rate.
func (c *Cache) releaseLogs() {
	for _, log := range c.follower.open {
		c.follower.lines = append(c.follower.lines, log.stream.take(true)...)
	}
}

// TakeLogLines gives the lines that have come since the last call.
func (c *Cache) TakeLogLines() []LogLine {
	lines := c.follower.lines
	c.follower.lines = nil
	return lines
}

// HasFollowedLogs tells that each ended run has been read to its end, and that the other streams have caught up.
func (c *Cache) HasFollowedLogs() bool { return len(c.logsBehind()) == 0 }

func (c *Cache) logsBehind() []*followedLog {
	behind := slices.Concat(c.follower.open, c.follower.waiting)
	return slices.DeleteFunc(behind, func(log *followedLog) bool {
		if run, _ := log.nextRun(); run.Ended {
			return false
		}
		if log.stream == nil {
			return log.err == nil && !log.retryAt.IsZero()
		}
		return log.stream.isOpenSince(c.now.Add(-logCatchUp))
	})
}

// StopFollowing passes on the lines that have arrived, and adds a notice if some may be missing.
func (c *Cache) StopFollowing() {
	c.releaseLogs()
	behind := c.logsBehind()
	if len(behind) == 0 {
		return
	}
	notice := fmt.Sprintf("lines may be missing from the log of %s, container %s", behind[0].Pod.Key, behind[0].Container)
	if others := len(behind) - 1; others > 0 {
		notice += ", and of " + text.Count(others, "more container")
	}
	cause := "they did not arrive in time"
	switch {
	case behind[0].err != nil:
		cause = behind[0].err.Error()
	case behind[0].stream == nil:
		cause = fmt.Sprintf("only %d are followed at once", maxLogStreams)
	}
	c.notices.add(text.Join(notice, cause))
}
