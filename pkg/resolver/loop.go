package resolver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

const tickEvery = 500 * time.Millisecond

// loop is one wait. Only its own goroutine touches it.
type loop struct {
	options   Options
	clients   map[string]kube.Interface
	policy    *evaluate.Policy
	evaluator evaluate.Evaluator
	set       *targetset.Set
	clusters  *cluster.Clusters
	// peers are kept apart by Resource.Origin: a rollout in one cluster does not pause a grace period in another.
	peers   map[string]*evaluate.Peers[*targetset.Resource]
	requeue requeueHeap
	events  *eventQueue
	stall   stall
	// comparisons are the reads of previous releases that have been asked for, by the resource that each explains.
	comparisons map[*targetset.Resource]evaluate.Comparison
	noticesSent int
	tally

	start, now time.Time
	phase      evaluate.Phase
	// lastReadBegan is when the last reads began: those after the deadline, or the only ones under Options.Once.
	lastReadBegan time.Time
}

// newLoop keeps no reference to the slice of targets.
func newLoop(r *Resolver, targets []target.Target, events *eventQueue) *loop {
	now := time.Now()
	l := &loop{
		options: r.options, clients: r.clients, policy: r.options.policy(),
		set:   targetset.New(targets, slices.Sorted(maps.Keys(r.clients))),
		peers: map[string]*evaluate.Peers[*targetset.Resource]{},
		tally: tally{pendingIn: map[string]int{}}, comparisons: map[*targetset.Resource]evaluate.Comparison{},
		events: events, start: now, now: now, lastReadBegan: now, stall: stall{lastProgress: now},
	}
	l.set.SkipChild = r.options.SkipChild
	if least := r.options.MinAvailable; least != "" {
		var err error
		if l.policy.MinAvailable, err = marker.ParseMinAvailable(least); err != nil {
			l.set.Invalid = fmt.Errorf("the option MinAvailable: %w", err)
		}
	}
	l.policy.DestinationContext = r.destinationContext
	for _, client := range r.clients {
		if _, isSaved := client.(*kube.Saved); isSaved {
			l.policy.Saved, l.policy.StableFor, l.policy.OperatorDelay = true, Off, 0
		}
	}
	events.sendsPhases = r.options.PhaseEvents
	l.policy.FollowLogs = r.options.FollowLogs && events.events != nil
	if r.options.Once {
		l.phase = evaluate.LastCheck
	}
	return l
}

func (l *loop) run(ctx context.Context) *Summary {
	// Reads go on after the deadline, to confirm a timeout and to explain it.
	reading, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	config := cluster.Config{
		Clients: l.clients, IsAncestor: l.options.IsAncestor, Policy: l.policy, Set: l.set, Start: l.start,
		PollInterval: l.options.pollInterval(), LogLines: l.options.LogLines,
	}
	if deadline, limited := ctx.Deadline(); limited {
		config.DiscoverBy = workload.Latest(deadline, l.start).Add(lastDiscoveryWithin)
	}
	l.clusters = cluster.New(reading, config)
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
		receiver, event := l.events.offer(l.now, l.clusters.All((*cluster.Cache).TargetsSynced))
		select {
		case update := <-l.clusters.Updates():
			l.readClock()
			l.clusters.Apply(update)
		case receiver <- event:
			l.events.accepted()
		case <-timer.C:
			l.readClock()
		case <-ticker.C:
			l.readClock()
			l.clusters.Each((*cluster.Cache).Tick)
		case <-ctx.Done():
			l.readClock()
			return
		}
	}
}

func (l *loop) readClock() {
	l.now = time.Now()
	l.clusters.SetTime(l.now)
}

// processQueue evaluates all that has changed or is due, and starts the reads that this calls for.
func (l *loop) processQueue() {
	for r := range l.requeue.popDue(l.now) {
		l.set.Enqueue(r)
	}
	for again := true; again; again = l.set.HasQueued() {
		l.set.ProcessQueue(l.process)
		l.clusters.Flush()
	}
	l.passOnNotices()
	l.passOnLogs()
}

func (l *loop) process(r *targetset.Resource) {
	before, cache := r.Result, l.clusters.Of(r.ID)
	var needs evaluate.Needs
	if skipped := l.set.SkipReason(r); r.Dropped || skipped != "" {
		r.Result = evaluate.Dropped(before.Verdict, skipped)
	} else {
		r.Result, needs = l.evaluator.Evaluate(&r.State, l.input(r))
	}
	if r.Result.Verdict.Status != before.Verdict.Status {
		r.ChangedAt = l.now
	}

	l.log(r, &before)
	l.stall.update(before.Progress, r.Result.Progress, l.now)
	cache.Ensure(r, &needs)
	l.clusters.Add(l.set.SetChildren(r, &needs, l.now))
	if !r.Result.RequeueAt.Equal(before.RequeueAt) {
		l.requeue.push(r)
	}
	for _, affected := range l.peersOf(r).Update(r, &before, &r.Result, l.now) {
		l.set.Enqueue(affected)
	}

	if r.IsChild() {
		l.set.EnqueueParents(r)
	} else {
		l.count(r, &before)
		l.publish(r)
	}
	if r.Dropped {
		cache.Release(r)
		l.set.Forget(r)
	}
	l.set.DropIfPassedThrough(r, l.now)
}

func (l *loop) peersOf(r *targetset.Resource) *evaluate.Peers[*targetset.Resource] {
	if l.peers[r.Origin] == nil {
		l.peers[r.Origin] = &evaluate.Peers[*targetset.Resource]{}
	}
	return l.peers[r.Origin]
}

func (l *loop) input(r *targetset.Resource) evaluate.Input {
	cache := l.clusters.Of(r.ID)
	terms, later := r.TermsOfParents()
	return evaluate.Input{
		Policy: l.policy, Spec: &r.Target.Spec, ID: r.ID,
		Start: l.start, Now: l.now, Phase: l.phase, CheckBegan: l.lastReadBegan,
		Source: cache.Source(r.Target), Related: cache, Scale: cache.Scale(r), Matches: r.Matches(cache.Source),
		Family: r, Terms: terms, Later: later, Peers: l.peersOf(r).View(r), Previous: &r.Result, Holders: cache.Holders(r),
	}
}

func (l *loop) log(r *targetset.Resource, before *evaluate.Result) {
	from, to := before.Verdict, r.Result.Verdict
	if logger := l.options.Logger; logger.Enabled() && (from.Status != to.Status || from.Reason != to.Reason) {
		logger.Info("verdict changed", "resource", r.ID.String(), "from", string(from.Status), "to", string(to.Status),
			"reason", to.Reason, "step", r.Result.Step, "basis", string(to.Basis), "rule", to.Rule, "message", to.Message)
	}
}

func (l *loop) publish(r *targetset.Resource) {
	if l.events.events != nil {
		l.events.publish(new(l.treeOf(r, l.resultOf)))
	}
}

func (l *loop) passOnNotices() {
	notices := l.clusters.Notices()
	for _, notice := range notices[l.noticesSent:] {
		if l.options.NoticeEvents {
			l.events.notify(notice)
		}
	}
	l.noticesSent = len(notices)
}
