package cli

import (
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// relay joins several attempts, one after another, into one stream of events and one summary.
type relay struct {
	attempt *attempt
	queue   queue
	// shown has the last event of each row. Only the functions in the queue touch it.
	shown map[target.ID]resolver.Event
}

func newRelay(first *attempt) *relay {
	r := &relay{
		attempt: &attempt{summary: make(chan *resolver.Summary, 1), cancel: first.cancel},
		shown:   map[target.ID]resolver.Event{},
	}
	if first.events != nil {
		r.attempt.events = make(chan resolver.Event)
	}
	r.switchTo(first)
	return r
}

// switchTo removes the rows of the previous attempt, which must have been discarded, and passes on the events of the
// next.
func (r *relay) switchTo(next *attempt) {
	r.then(func() {
		for id, event := range r.shown {
			removed := *event.EventResource
			removed.Removed = true
			event.Type, event.Time, event.EventResource = resolver.ResourceEvent, time.Now(), &removed
			r.attempt.events <- event
			delete(r.shown, id)
		}
		for event := range next.progress() {
			if row := event.EventResource; row != nil && row.Removed {
				delete(r.shown, row.ResourceIdentifier)
			} else if row != nil {
				r.shown[row.ResourceIdentifier] = event
			}
			r.attempt.events <- event
		}
	})
}

func (r *relay) end(summary *resolver.Summary) {
	r.then(func() { close(r.attempt.events) })
	r.attempt.summary <- summary
}

// then queues work on the events, unless no events are printed.
func (r *relay) then(do func()) {
	if r.attempt.events != nil {
		r.queue.add(do)
	}
}
