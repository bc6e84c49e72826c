package resolver

import (
	"context"
	"errors"
	"time"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
)

// lastLinesWithin is how long the last lines of followed logs may delay a summary that is already made.
const lastLinesWithin = time.Second

// LogLine is a line that a container wrote.
type LogLine struct {
	// Workload is the target or the child that the pod belongs to. It has the pod's namespace.
	Workload       ResourceIdentifier
	Pod, Container string
	// Attempt counts the container's runs in its pod, from 1.
	Attempt int
	// Time is by the clock of the pod's node.
	Time time.Time
	// Text is unescaped, and cut if it is very long.
	Text string
	// Omitted counts the container's lines before this one that were left out, as they came too fast.
	Omitted int
}

func (l *loop) passOnLogs() {
	l.clusters.Each(func(cache *cluster.Cache) {
		for _, line := range cache.TakeLogLines() {
			l.events.log(LogLine(line))
		}
	})
}

// finishLogs reads the last lines of followed logs once the summary is made. A resource that changes meanwhile alters
// nothing in the summary, and sends no event.
func (l *loop) finishLogs(ctx context.Context, summary *Summary) {
	limit := lastLinesWithin
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		ctx, limit = context.WithoutCancel(ctx), min(limit, time.Until(l.lastReadBegan.Add(overtime)))
	}
	l.phase, l.events.frozen = evaluate.Ending, true
	if summary.Outcome != OutcomeError && summary.Outcome != OutcomeInterrupted {
		l.runFor(ctx, limit, func() bool {
			return l.clusters.All((*cluster.Cache).HasAnswersToExplain) && l.clusters.All((*cluster.Cache).HasFollowedLogs)
		})
	}
	l.clusters.Each((*cluster.Cache).StopFollowing)
	l.passOnLogs()
	l.passOnNotices()
	summary.Notices = l.clusters.Notices()
}
