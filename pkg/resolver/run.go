package resolver

import (
	"context"

	"github.com/kwait/kwait/pkg/target"
)

// Run waits for the targets, as [Resolver.WaitForTargets] does, and gives the summary.
//
// If events is not nil, it gets the events of the wait, and is then closed. A slow receiver does not delay Run: the
// events that are left when it returns, the summary's last, are sent in the background. That event holds the same
// *Summary, so copy it to change it.
//
// Receive until the channel is closed, or cancel the context. The remaining events are dropped if the receiver takes
// none for a second after a cancellation, or for a minute after the deadline.
func (r *Resolver) Run(ctx context.Context, targets []target.Target, events chan<- Event) *Summary {
	queue := newEventQueue(events)
	summary := newLoop(r, targets, queue).run(ctx)
	if events != nil {
		go queue.finish(ctx, summary.Event())
	}
	return summary
}
