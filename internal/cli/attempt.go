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

// attempt is a wait that runs in the background.
type attempt struct {
	// events is nil if they are not printed.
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
	// It is not cancelled when Run returns, since the events that a slow reader has yet to take would be dropped.
	running, cancel := context.WithCancel(ctx)
	a.cancel = cancel
	go func() { a.summary <- r.Run(running, targets, a.events) }()
	return a
}

// progress gives all events but the summary.
func (a *attempt) progress() iter.Seq[resolver.Event] {
	return func(yield func(resolver.Event) bool) {
		for event := range a.events {
			if event.Summary == nil && !yield(event) {
				return
			}
		}
	}
}

// discard ends an attempt that nothing has been printed of. A nil one is fine.
func (a *attempt) discard() {
	if a != nil {
		a.cancel()
	}
}
