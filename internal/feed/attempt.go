package feed

import (
	"context"
	"sync"
)

// An attempt lasts from one read to the next. Once allowInterrupt has been called, a Sync request cancels its context,
// and so interrupts whatever the feed is waiting for.
type attempt struct {
	ctx context.Context
	// answersSync tells that the attempt was started by a Sync request.
	answersSync    bool
	allowInterrupt func()

	cancel      context.CancelFunc
	listener    sync.WaitGroup
	interrupted bool
}

func newAttempt(ctx context.Context, requests <-chan struct{}, answersSync bool) *attempt {
	a := &attempt{answersSync: answersSync}
	select {
	case <-requests:
		a.answersSync = true
	default:
	}
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.allowInterrupt = sync.OnceFunc(func() {
		a.listener.Go(func() {
			select {
			case <-requests:
				a.interrupted = true
				a.cancel()
			case <-a.ctx.Done():
			}
		})
	})
	return a
}

// end cancels the attempt, and tells whether it took a Sync request that it has not answered.
func (a *attempt) end() (interrupted bool) {
	a.cancel()
	a.listener.Wait()
	return a.interrupted
}
