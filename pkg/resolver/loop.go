package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/target"
)

const (
	inboxSize   = 256
	choresEvery = 500 * time.Millisecond
	// A single look is a poll that never comes round again.
	pollOnce = time.Hour
)

// loop is the state of one wait. Only its own goroutine touches it, but for
// what is set before it starts, and work and inbox.
type loop struct {
	options Options
	mapper  meta.RESTMapper
	source  *feed.Source
	polls   bool
	// extras is nil for a plain reader.
	extras extras

	// work outlives the deadline, for the last read.
	work       context.Context
	inbox      chan func()
	start, now time.Time

	wants     []*want
	selectors []*want
	named     map[target.ID]*want
	entries   map[target.ID]*entry
	dirty     []*entry
	counts    aggregate.Counts
	// overdue counts the entries that have outlasted a timeout of their own.
	overdue int

	discovery discovery
	// streams are those of the targets, not of the side reads.
	streams  map[*stream]struct{}
	sides    sides
	requests requests
	patience patience
	queue    *eventQueue
	notices  []string
	noticed  [topics]bool
	// namespaces are those of the targets, with "" for all. Once made, it is only read.
	namespaces map[string]bool

	// fatal ends the wait with no verdict.
	fatal error
	// metSince is when all entries last became Current together.
	metSince time.Time
	// lastPending is the last want to be judged again after it was found not to be Current.
	lastPending *want
	// lastReadAt is when the read at the deadline began.
	lastReadAt time.Time
	// lastLook is set when no more time will be given, and ending when the outcome stands.
	lastLook, ending bool
}

// newLoop keeps nothing of the slice.
func newLoop(r *Resolver, targets []target.Target, queue *eventQueue) *loop {
	poll, now := r.options.PollInterval, time.Now()
	if r.options.Once {
		poll = pollOnce
	}
	l := &loop{
		options: r.options, mapper: r.mapper, source: feed.NewSource(kube.Adapt(r.reader, r.mapper), poll),
		inbox: make(chan func(), inboxSize), start: now, now: now, lastLook: r.options.Once,
		named: make(map[target.ID]*want, len(targets)), entries: make(map[target.ID]*entry, len(targets)),
		streams: map[*stream]struct{}{}, sides: newSides(), requests: newRequests(), patience: newPatience(),
		queue: queue,
	}
	l.extras, _ = r.reader.(extras)
	l.polls = l.source.Polls()
	l.addTargets(targets)
	return l
}

func (l *loop) run(ctx context.Context) *Summary {
	work, stop := context.WithCancel(context.WithoutCancel(ctx))
	l.work, l.discovery.within = work, work
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		l.discovery.within, cancel = context.WithDeadline(work, workload.Latest(deadline, l.start).Add(lastReadWithin-oneMoment))
		defer cancel()
	}
	summary := l.summarize(l.wait(ctx))
	stop()
	for e := range l.rows() {
		e.wakeAt(l, time.Time{})
	}
	return summary
}

// post runs a step in the loop. It is for other goroutines.
func (l *loop) post(step func()) {
	select {
	case l.inbox <- step:
	case <-l.work.Done():
	}
}

// pump runs the loop until done, which it reports, or until the context ends.
func (l *loop) pump(ctx context.Context, done func() bool) bool {
	chores := time.NewTicker(choresEvery)
	defer chores.Stop()
	for {
		if l.settle(); done() {
			return true
		}
		events, event := l.queue.offer(l.now, l.synced())
		select {
		case step := <-l.inbox:
			l.now = time.Now()
			step()
			// What has already arrived is applied before anything is decided.
			for range len(l.inbox) {
				(<-l.inbox)()
			}
		case events <- event:
			l.queue.accepted()
		case <-chores.C:
			l.now = time.Now()
			l.tendStreams()
			l.tendDiscovery()
		case <-ctx.Done():
			l.now = time.Now()
			return false
		}
	}
}

func (l *loop) synced() bool {
	if l.counts.Current < l.counts.Total {
		return false
	}
	for s := range l.streams {
		if s.state == broken || s.state == opening {
			return false
		}
	}
	return true
}

func (l *loop) touch(e *entry) {
	if !e.dirty {
		e.dirty = true
		l.dirty = append(l.dirty, e)
	}
}

// settle judges until nothing is dirty, since one entry's verdict can bear on another's.
func (l *loop) settle() {
	for len(l.dirty) > 0 {
		batch := l.dirty
		l.dirty = nil
		slices.SortFunc(batch, inInputOrder)
		for _, e := range batch {
			e.dirty = false
			l.evaluate(e)
		}
	}
	l.openSides()
}

func inInputOrder(a, b *entry) int {
	if a.want != b.want {
		return cmp.Compare(a.want.order, b.want.order)
	}
	return cmp.Or(cmp.Compare(a.id.Namespace, b.id.Namespace), cmp.Compare(a.id.Name, b.id.Name))
}

// skew may be called from any goroutine.
func (l *loop) skew() workload.Skew {
	if l.extras == nil {
		return 0
	}
	return workload.Skew(l.extras.Skew())
}
