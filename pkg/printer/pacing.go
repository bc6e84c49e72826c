package printer

import (
	"slices"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// Each line of JSON holds all of a parent's children. With a line for each change, the output would grow with the
// square of their number.
const (
	maxUnpacedChildren = 50
	childrenPerChange  = 10
	pacedPeriod        = 10 * time.Second
)

// pacer skips most events of the parents that have many children. The zero value is ready for use.
type pacer struct {
	parents []*pacedParent
	// latest is the last event. A delayed change is written with its counts, which are the current ones.
	latest resolver.Event
}

type pacedParent struct {
	key rowKey
	// status and writtenAt describe the parent's last line.
	status    status.Status
	writtenAt time.Time
	// held is the latest of the changes since then.
	held    *resolver.ResourceResult
	changes int
}

// admits reports whether to write an event now.
func (p *pacer) admits(event resolver.Event) bool {
	p.latest = event
	r := event.EventResource
	if r == nil {
		return true
	}
	children := 0
	for range descendants(r) {
		children++
	}
	i := slices.IndexFunc(p.parents, func(parent *pacedParent) bool { return parent.key == keyOf(r) })
	if i >= 0 {
		parent := p.parents[i]
		parent.held, parent.changes = r, parent.changes+1
		isDue := parent.changes*childrenPerChange >= children || time.Since(parent.writtenAt) >= pacedPeriod
		if children > maxUnpacedChildren && r.Status == parent.status && !r.Removed && !isDue {
			return false
		}
		p.parents = slices.Delete(p.parents, i, i+1)
	}
	if children > maxUnpacedChildren && !r.Removed {
		p.parents = append(p.parents, &pacedParent{key: keyOf(r), status: r.Status, writtenAt: time.Now()})
	}
	return true
}

// release returns the delayed changes that are due, or all of them, as events with the given time.
func (p *pacer) release(at time.Time, all bool) (events []resolver.Event) {
	for _, parent := range p.parents {
		if parent.held != nil && (all || time.Since(parent.writtenAt) >= pacedPeriod) {
			events = append(events, resolver.Event{
				Type: resolver.ResourceEvent, Time: at, EventResource: parent.held,
				AggregateStatus: p.latest.AggregateStatus, Counts: p.latest.Counts,
			})
			parent.held, parent.changes, parent.writtenAt = nil, 0, time.Now()
		}
	}
	return events
}
