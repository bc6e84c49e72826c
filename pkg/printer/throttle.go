package printer

import (
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// A resource gets throttleBurst lines as they come, and then one for each throttlePeriod.
const (
	throttleBurst  = 8
	throttlePeriod = 10 * time.Second
)

// throttle bounds the lines of one resource in a log. The zero value has all of its burst.
type throttle struct {
	// refilledAt is when the whole burst is available again.
	refilledAt time.Time
	// lastShown is the text of the last line. ended is true once a line has shown Current or Failed.
	lastShown string
	ended     bool

	// held is the latest of the changes that have not been shown.
	held    lineage
	changes int
}

func (t *throttle) allows(now time.Time) bool {
	return t.refilledAt.Sub(now) <= (throttleBurst-1)*throttlePeriod
}

// isFirstEnd reports whether a result is the resource's first to be Current or Failed. That line is never delayed.
func (t *throttle) isFirstEnd(r *resolver.ResourceResult) bool { return isEnd(r) && !t.ended }

func isEnd(r *resolver.ResourceResult) bool {
	return r.Status == status.Current || r.Status == status.Failed
}

func (t *throttle) noteShown(r *resolver.ResourceResult, line string, now time.Time) {
	if t.refilledAt.Before(now) {
		t.refilledAt = now
	}
	t.refilledAt = t.refilledAt.Add(throttlePeriod)
	t.lastShown, t.ended = line, t.ended || isEnd(r)
	t.held, t.changes = nil, 0
}
