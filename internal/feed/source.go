package feed

import (
	"sync/atomic"
	"time"

	"github.com/kwait/kwait/internal/kube"
)

const (
	defaultPoll = 2 * time.Second
	// Reads in flight at once; open watches do not count. Each further batch costs a round trip. The API server's
	// default flow control queues 300 requests of one user before it refuses any.
	maxReads = 256
	// A caller's own client may have a rate limit, and a read must not time out while it waits for that.
	maxAdaptedReads = 32
)

// Source is what the feeds of one wait share.
type Source struct {
	client   kube.Interface
	polls    bool
	interval time.Duration
	reads    chan struct{}
	// noStreaming is set once the server has rejected a streaming list, so that other feeds do not ask.
	noStreaming atomic.Bool
}

// NewSource watches if the cluster can be watched, unless a poll interval is given.
func NewSource(cluster kube.Interface, poll time.Duration) *Source {
	reads := maxAdaptedReads
	if _, ours := cluster.(*kube.Client); ours {
		reads = maxReads
	}
	source := &Source{client: cluster, polls: true, interval: poll, reads: make(chan struct{}, reads)}
	if poll <= 0 {
		source.polls, source.interval = !cluster.CanWatch(), defaultPoll
	}
	return source
}

// Polls tells that no feed of the source watches.
func (s *Source) Polls() bool { return s.polls }
