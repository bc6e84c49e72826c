package cli

import (
	"context"
	"errors"
	"iter"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// eventBacklog is how far the output may fall behind before the resolver skips a resource's older changes.
const eventBacklog = 4096

// attempt is one run of the resolver, in the background. A command starts another if discovery changes its targets.
type attempt struct {
	// events is nil if no progress is printed.
	events  chan resolver.Event
	summary chan *resolver.Summary
	cancel  context.CancelFunc
}

func startAttempt(ctx context.Context, r *resolver.Resolver, targets []target.Target, withEvents bool) *attempt {
	a := &attempt{summary: make(chan *resolver.Summary, 1)}
	if withEvents {
		a.events = make(chan resolver.Event, eventBacklog)
	}
	context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			grantExtraTime(ctx)
		}
	})
	// The context is not cancelled when Run returns: that would drop the events that a slow reader has yet to take.
	running, cancel := context.WithCancel(ctx)
	a.cancel = cancel
	go func() { a.summary <- r.Run(running, targets, a.events) }()
	return a
}

// progress returns all events but the summary.
func (a *attempt) progress() iter.Seq[resolver.Event] {
	return func(yield func(resolver.Event) bool) {
		for event := range a.events {
			if event.Summary == nil && !yield(event) {
				return
			}
		}
	}
}

// discard stops an attempt whose result is not wanted. It does nothing if the attempt is nil.
func (a *attempt) discard() {
	if a != nil {
		a.cancel()
	}
}
