package feed

import (
	"context"
	"sync"
)

// A round is the time from one read to the next. Once it listens, a request to
// read again ends its context, and with that whatever the feed is waiting for.
type round struct {
	ctx    context.Context
	listen func()

	cancel   context.CancelFunc
	listener sync.WaitGroup
	asked    bool
}

func newRound(ctx context.Context, reread <-chan struct{}) *round {
	r := &round{}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.listen = sync.OnceFunc(func() {
		r.listener.Go(func() {
			select {
			case <-reread:
				r.asked = true
				r.cancel()
			case <-r.ctx.Done():
			}
		})
	})
	return r
}

// end tells whether the round took a request to read again.
func (r *round) end() bool {
	r.cancel()
	r.listener.Wait()
	return r.asked
}
