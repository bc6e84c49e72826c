package resolver

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

const (
	eventBuffer    = 256
	maxQueuedLines = 4096
	// Once the context has ended, a receiver that takes nothing for this long has gone.
	receiverTimeout = 250 * time.Millisecond
	// Run's receiver gets longer, since the summary cannot be left for it in a channel that may have no buffer.
	receiverTimeoutAfterCancel   = time.Second
	receiverTimeoutAfterDeadline = time.Minute
)

// eventQueue holds the events that the receiver has yet to take. A receiver that keeps up gets every change. For a slow
// receiver, each resource is in the queue only once, with its latest result, so memory is bounded.
//
// One goroutine uses it at a time.
type eventQueue struct {
	// events is nil when nobody listens.
	events chan<- Event
	// sendsPhases is Options.PhaseEvents. frozen tells that the summary is made, so that results no longer count.
	sendsPhases, frozen bool
	// next is the event that has been prepared, but that the receiver has not taken yet.
	next *Event

	items map[queueKey]*queueItem
	// Pending resources are sent first, so that the counts sent never show all Current when they are not.
	pending, done []*queueItem
	notices       []string
	lines         []*LogLine
	// counts are of the statuses sent.
	counts aggregate.Counts
}

type queueKey struct {
	id       ResourceIdentifier
	selector string
}

// queueItem is one resource: the result that was last sent for it, and the result that is yet to be sent.
type queueItem struct {
	status   status.Status
	message  string
	phase    Phase
	children []ResourceResult
	reported bool

	unsent            *ResourceResult
	inPending, inDone bool
}

func newEventQueue(events chan<- Event) *eventQueue {
	return &eventQueue{events: events, items: map[queueKey]*queueItem{}}
}

func keyOf(result *ResourceResult) queueKey {
	return queueKey{id: result.ResourceIdentifier, selector: result.Selector}
}

// publish takes a resource's latest result, changed or not, and keeps a copy. A resource counts as Unknown from its
// first result, and makes no event while its reason is NotRead.
func (q *eventQueue) publish(result *ResourceResult) {
	if q.events == nil || q.frozen {
		return
	}
	item := q.items[keyOf(result)]
	if item == nil {
		item = &queueItem{status: status.Unknown}
		q.items[keyOf(result)] = item
		q.counts.Add(item.status)
	}
	item.unsent = nil
	if result.Removed && !item.reported {
		q.forget(keyOf(result))
		return
	}
	if !item.differsFrom(result) && (!q.sendsPhases || !item.isInOtherPhase(result)) {
		return
	}
	item.unsent = new(withoutDiagnosis(*result))
	switch done := isDone(result); {
	case done && !item.inDone:
		item.inDone, q.done = true, append(q.done, item)
	case !done && !item.inPending:
		item.inPending, q.pending = true, append(q.pending, item)
	}
}

// notify queues a notice, ahead of all resources.
func (q *eventQueue) notify(notice string) {
	if q.events != nil {
		q.notices = append(q.notices, notice)
	}
}

// log queues a line, ahead of all resources. In a full queue it takes the place of its container's last line.
func (q *eventQueue) log(line LogLine) {
	line.Text = redact.Credentials(line.Text)
	if len(q.lines) >= maxQueuedLines {
		for _, last := range slices.Backward(q.lines) {
			if last.Workload == line.Workload && last.Pod == line.Pod && last.Container == line.Container {
				line.Omitted += last.Omitted + 1
				*last = line
				return
			}
		}
	}
	q.lines = append(q.lines, &line)
}

func (q *eventQueue) forget(key queueKey) {
	q.counts.Remove(q.items[key].status)
	delete(q.items, key)
}

func isDone(result *ResourceResult) bool { return result.Removed || result.Status == status.Current }

func (i *queueItem) differsFrom(result *ResourceResult) bool {
	if !i.reported {
		return result.Reason != reason.NotRead
	}
	return result.Removed || result.Status != i.status || result.Message != i.message ||
		!slices.EqualFunc(result.Children.All(), i.children, sameProgress)
}

func sameProgress(a, b ResourceResult) bool {
	return a.ResourceIdentifier == b.ResourceIdentifier && a.Status == b.Status && a.Message == b.Message &&
		slices.EqualFunc(a.Children.All(), b.Children.All(), sameProgress)
}

// isInOtherPhase tells whether a pending resource, or one of its children, has left the phase that was last sent.
func (i *queueItem) isInOtherPhase(result *ResourceResult) bool {
	same := result.Timeline.present() == i.phase && slices.EqualFunc(result.Children.All(), i.children, samePhase)
	return i.reported && !isDone(result) && !same
}

func samePhase(a, b ResourceResult) bool {
	return a.Timeline.present() == b.Timeline.present() && slices.EqualFunc(a.Children.All(), b.Children.All(), samePhase)
}

// withoutDiagnosis also copies the children and the timeline, so that the receiver shares no memory with the wait.
func withoutDiagnosis(result ResourceResult) ResourceResult {
	children := result.Children.All()
	result.Diagnosis, result.Children = nil, nil
	if t := result.Timeline; t != nil {
		result.Timeline = &Timeline{Pod: t.Pod, Phases: slices.Clone(t.Phases)}
	}
	for _, child := range children {
		result.addChild(withoutDiagnosis(child))
	}
	return result
}

// offer sends as many events as the channel takes without blocking. It gives the next event and the channel to send it
// on, or a nil channel if no event is left. Call accepted once that send succeeds. While synced is false, as when a
// target's watch is starting or failing, no event has the aggregate status Current.
func (q *eventQueue) offer(now time.Time, synced bool) (chan<- Event, Event) {
	for q.prepare(now, synced) {
		select {
		case q.events <- *q.next:
			q.accepted()
		default:
			return q.events, *q.next
		}
	}
	return nil, Event{}
}

func (q *eventQueue) accepted() { q.next = nil }

// prepare sets q.next, and tells whether there is an event to send.
func (q *eventQueue) prepare(now time.Time, synced bool) bool {
	if q.next != nil {
		return true
	}
	if len(q.notices) > 0 {
		q.next = &Event{Type: NoticeEvent, Notice: q.notices[0]}
		q.notices = q.notices[1:]
	} else if len(q.lines) > 0 {
		q.next = &Event{Type: LogEvent, Log: q.lines[0]}
		q.lines = q.lines[1:]
	} else if item := q.pop(); item != nil {
		q.next = &Event{Type: ResourceEvent}
		if !item.differsFrom(item.unsent) {
			q.next.Type = PhaseEvent
		}
		q.next.EventResource = q.report(item)
	} else {
		return false
	}
	q.next.Time, q.next.Counts, q.next.AggregateStatus = now, q.counts, aggregateStatus(q.counts, synced)
	return true
}

// pop gives the next item to send, or nil. It passes over those that have changed back, or moved to the other list,
// since they were queued.
func (q *eventQueue) pop() *queueItem {
	for len(q.pending) > 0 {
		item := q.pending[0]
		q.pending, item.inPending = q.pending[1:], false
		if item.unsent != nil && !isDone(item.unsent) {
			return item
		}
	}
	for len(q.done) > 0 {
		item := q.done[0]
		q.done, item.inDone = q.done[1:], false
		if item.unsent != nil && isDone(item.unsent) {
			return item
		}
	}
	return nil
}

// report counts an item's unsent result as sent, and gives it.
func (q *eventQueue) report(item *queueItem) *ResourceResult {
	result := item.unsent
	item.unsent = nil
	if result.Removed {
		q.forget(keyOf(result))
		return result
	}
	q.counts.Remove(item.status)
	q.counts.Add(result.Status)
	item.status, item.message, item.reported = result.Status, result.Message, true
	item.phase, item.children = result.Timeline.present(), withoutDiagnosis(*result).Children.All()
	return result
}

func aggregateStatus(counts aggregate.Counts, mayBeCurrent bool) status.Status {
	if counts.Status() == status.Current && !mayBeCurrent {
		return status.Unknown
	}
	return counts.Status()
}

// remaining gives the events that are left at the end of a wait, and then the last one.
func (q *eventQueue) remaining(last Event) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for q.prepare(last.Time, last.AggregateStatus == status.Current) {
			if !yield(*q.next) {
				return
			}
			q.accepted()
		}
		yield(last)
	}
}

// finish sends what is left on the caller's own channel, and closes it.
func (q *eventQueue) finish(ctx context.Context, last Event) {
	defer close(q.events)
	patience := func() time.Duration {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return receiverTimeoutAfterDeadline
		}
		return receiverTimeoutAfterCancel
	}
	for event := range q.remaining(last) {
		if !sendOrGiveUp(ctx, q.events, event, patience) {
			return
		}
	}
}

// finishOrGiveUp is like finish, for a channel that the resolver made. That has a buffer, in which the summary can be
// left.
func (q *eventQueue) finishOrGiveUp(ctx context.Context, events chan Event, last Event) {
	defer close(events)
	for event := range q.remaining(last) {
		if sendOrGiveUp(ctx, events, event, func() time.Duration { return receiverTimeout }) {
			continue
		}
		// The summary takes the place of the oldest event, for a receiver that comes back.
		select {
		case <-events:
		default:
		}
		events <- last
		return
	}
}

// sendOrGiveUp waits for the receiver until the context ends, and then for as long as patience says.
func sendOrGiveUp(ctx context.Context, events chan<- Event, event Event, patience func() time.Duration) bool {
	select {
	case events <- event:
		return true
	case <-ctx.Done():
	}
	select {
	case events <- event:
		return true
	case <-time.After(patience()):
		return false
	}
}
