package cluster

import (
	"context"
	"time"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/targetset"
)

const (
	maxRequests    = 16
	requestTimeout = 5 * time.Second
)

// requests are the reads that are made once, and not by a feed.
type requests struct {
	slots    chan struct{}
	scales   map[*targetset.Resource]*evaluate.ScaleRead
	ancestry map[evaluate.Ancestry]*ancestryRead
	// running counts the reads of /scale and of ancestry that are under way. A verdict may depend on them.
	running     int
	comparisons map[evaluate.Comparison]*comparisonRead
	logs        map[evaluate.Run]*logRead
	contents    map[*targetset.Resource]*contentRead
}

func newRequests() requests {
	return requests{
		slots:  make(chan struct{}, maxRequests),
		scales: map[*targetset.Resource]*evaluate.ScaleRead{}, logs: map[evaluate.Run]*logRead{},
		contents: map[*targetset.Resource]*contentRead{}, ancestry: map[evaluate.Ancestry]*ancestryRead{},
		comparisons: map[evaluate.Comparison]*comparisonRead{},
	}
}

// request runs a read in a goroutine of its own, once a slot is free, and sends the update that the read gives.
func (c *Cache) request(read func(context.Context) Update) {
	go func() {
		select {
		case c.requests.slots <- struct{}{}:
		case <-c.ctx.Done():
			return
		}
		ctx, cancel := context.WithTimeout(c.ctx, requestTimeout)
		update := read(ctx)
		cancel()
		<-c.requests.slots
		c.send(update)
	}()
}
