package cli

import (
	"context"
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
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		defer a.cancel()
		a.summary <- r.Run(ctx, targets, a.events)
	}()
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
	if a == nil {
		return
	}
	a.cancel()
	if a.events != nil {
		go func() {
			for range a.events { // Run must be received from until it closes the channel.
			}
		}()
	}
}
