package resolver

import (
	"context"
	"time"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

const tickEvery = 500 * time.Millisecond

// loop is one wait. Only its own goroutine touches it.
type loop struct {
	options Options
	client  kube.Interface
	policy  *evaluate.Policy
	set     *targetset.Set
	cache   *cluster.Cache
	peers   evaluate.Peers[*targetset.Resource]
	requeue requeueHeap
	events  *eventQueue
	stall   stall
	clock
	tally
}

// clock is where a wait is in time.
type clock struct {
	start, now time.Time
	phase      evaluate.Phase
	// lookBegan is when the reads for the last look did.
	lookBegan time.Time
}

// newLoop keeps nothing of the slice.
func newLoop(r *Resolver, targets []target.Target, events *eventQueue) *loop {
	now := time.Now()
	l := &loop{
		options: r.options, client: r.client, policy: r.options.policy(), set: targetset.New(targets),
		events: events, clock: clock{start: now, now: now, lookBegan: now}, stall: stall{lastProgress: now},
	}
	l.set.SkipChild = r.options.SkipChild
	if _, isSaved := r.client.(*kube.Saved); isSaved {
		l.policy.ForSaved()
	}
	events.sendsPhases = r.options.PhaseEvents
	l.policy.FollowLogs = r.options.FollowLogs && events.events != nil
	if r.options.Once {
		l.phase = evaluate.LastLook
	}
	return l
}

func (l *loop) run(ctx context.Context) *Summary {
	// Reading outlives the deadline, for the last look.
	reading, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	config := cluster.Config{
		Client: l.client, Policy: l.policy, Set: l.set, Start: l.start,
		PollInterval: l.options.pollInterval(), LogLines: l.options.LogLines,
	}
	if deadline, limited := ctx.Deadline(); limited {
		config.DiscoverBy = workload.Latest(deadline, l.start).Add(lastDiscoveryWithin)
	}
	l.cache = cluster.New(reading, config)
	summary := l.wait(ctx)
	if l.policy.FollowLogs {
		l.finishLogs(ctx, summary)
	}
	return summary
}

// runUntil runs the loop until done, or until the context ends.
func (l *loop) runUntil(ctx context.Context, done func() bool) {
	ticker, timer := time.NewTicker(tickEvery), time.NewTimer(tickEvery)
	defer ticker.Stop()
	defer timer.Stop()
	for {
		l.processQueue()
		if done() {
			return
		}
		timer.Stop()
		if next := l.requeue.next(); !next.IsZero() {
			timer.Reset(time.Until(next))
		}
		receiver, event := l.events.offer(l.now, l.cache.TargetsSynced())
		select {
		case update := <-l.cache.Updates():
			l.now = time.Now()
			l.cache.Apply(update, l.now)
		case receiver <- event:
			l.events.accepted()
		case <-timer.C:
			l.now = time.Now()
		case <-ticker.C:
			l.now = time.Now()
			l.cache.Tick(l.now)
		case <-ctx.Done():
			l.now = time.Now()
			return
		}
	}
}

// processQueue evaluates all that has changed or is due, and starts the reads that this calls for.
func (l *loop) processQueue() {
	l.cache.SetTime(l.now)
	for r := range l.requeue.popDue(l.now) {
		l.set.Enqueue(r)
	}
	for again := true; again; again = l.set.HasQueued() {
		l.set.ProcessQueue(l.process)
		l.cache.Flush()
	}
	l.passOnNotices()
	l.passOnLogs()
}

func (l *loop) process(r *targetset.Resource) {
	before := r.Result
	var needs evaluate.Needs
	if r.Dropped || l.set.IsSkipped(r) {
		r.Result = evaluate.Dropped(before.Verdict)
	} else {
		r.Result, needs = r.State.Evaluate(l.input(r))
	}
	if r.Result.Verdict.Status != before.Verdict.Status {
		r.ChangedAt = l.now
	}

	l.log(r, &before)
	l.stall.update(before.Progress, r.Result.Progress, l.now)
	l.cache.Ensure(r, &needs)
	l.cache.Add(l.set.SetChildren(r, needs.Children))
	if !r.Result.RequeueAt.Equal(before.RequeueAt) {
		l.requeue.push(r)
	}
	for _, affected := range l.peers.Update(r, &before, &r.Result, l.now) {
		l.set.Enqueue(affected)
	}

	if r.Parent != nil {
		l.set.Enqueue(r.Parent)
	} else {
		l.count(r, &before)
		l.publish(r)
	}
	if r.Dropped {
		l.cache.Release(r)
		l.set.Forget(r)
	}
	l.set.DropIfPassedThrough(r, l.now)
}

func (l *loop) input(r *targetset.Resource) evaluate.Input {
	return evaluate.Input{
		Policy: l.policy, Spec: &r.Target.Spec, ID: r.ID,
		Start: l.start, Now: l.now, Phase: l.phase, LookBegan: l.lookBegan,
		Source: l.cache.Source(r.Target), Related: l.cache, Scale: l.cache.Scale(r), Matches: r.Matches(l.cache.Source),
		Family: r, Peers: l.peers.View(r), Previous: &r.Result, Holders: l.cache.Holders(r),
	}
}

func (l *loop) log(r *targetset.Resource, before *evaluate.Result) {
	from, to := before.Verdict, r.Result.Verdict
	if logger := l.options.Logger; logger.Enabled() && (from.Status != to.Status || from.Reason != to.Reason) {
		logger.Info("verdict changed", "resource", r.ID.String(), "from", string(from.Status), "to", string(to.Status),
			"reason", to.Reason, "step", r.Result.Step(), "basis", string(to.Basis), "rule", to.Rule, "message", to.Message)
	}
}

func (l *loop) publish(r *targetset.Resource) {
	if l.events.events != nil {
		l.events.publish(new(l.resultOf(r)))
	}
}

func (l *loop) passOnNotices() {
	notices := l.cache.Notices()
	for _, notice := range notices[l.noticesSent:] {
		if l.options.NoticeEvents {
			l.events.notify(notice)
		}
	}
	l.noticesSent = len(notices)
}
