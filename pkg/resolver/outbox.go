package resolver

import (
	"context"
	"time"

	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/status"
)

const (
	eventBuffer = 256
	// Once the context has ended, a receiver that takes nothing for this long has gone.
	receiverPatience = 250 * time.Millisecond
)

// outbox holds what the receiver has yet to be told. An entry waits in it once
// however often it changes, so a slow receiver costs no memory.
type outbox struct {
	// events is nil when nobody listens.
	events chan Event
	next   *Event
	// Bad news goes first, so that the counts sent never show all Current when they are not.
	bad, good []*entry
	notices   []string
	// counts are of the statuses sent.
	counts aggregate.Counts
}

// shown is what the receiver knows of an entry.
type shown struct {
	status        status.Status
	message       string
	counted, sent bool
	inBad, inGood bool
}

// expect counts an entry as Unknown until it is reported.
func (o *outbox) expect(e *entry) {
	e.shown.status, e.shown.counted = status.Unknown, true
	o.counts.Add(status.Unknown)
}

func isGoodNews(e *entry) bool { return e.result.Removed || e.result.Status == status.Current }

func hasNews(e *entry) bool {
	switch r := &e.result; {
	case r.Removed:
		return e.shown.counted
	case !e.shown.sent:
		return r.Reason != reason.NotRead
	default:
		return r.Status != e.shown.status || r.Message != e.shown.message
	}
}

func (l *loop) publish(e *entry) {
	o := &l.outbox
	if !e.result.Removed && !e.shown.counted {
		o.expect(e)
	}
	switch {
	case e.result.Removed && !e.shown.sent:
		l.uncount(e)
	case o.events == nil || !hasNews(e):
	case isGoodNews(e) && !e.shown.inGood:
		e.shown.inGood, o.good = true, append(o.good, e)
	case !isGoodNews(e) && !e.shown.inBad:
		e.shown.inBad, o.bad = true, append(o.bad, e)
	}
}

func (l *loop) uncount(e *entry) {
	if e.shown.counted {
		l.outbox.counts.Remove(e.shown.status)
	}
	e.shown.counted, e.shown.sent = false, false
	if e.dropped && l.entries[e.id] == e {
		delete(l.entries, e.id)
	}
}

// offer sends what the channel takes at once, and gives the next event with
// the channel to send it on, which is nil if there is none.
func (l *loop) offer() (chan<- Event, Event) {
	o := &l.outbox
	for {
		if o.next == nil {
			if o.next = l.nextEvent(); o.next == nil {
				return nil, Event{}
			}
		}
		select {
		case o.events <- *o.next:
			o.next = nil
		default:
			return o.events, *o.next
		}
	}
}

func (l *loop) nextEvent() *Event {
	o := &l.outbox
	if len(o.notices) > 0 && o.events != nil {
		event := l.newEvent(NoticeEvent)
		event.Notice, o.notices = o.notices[0], o.notices[1:]
		return event
	}
	for len(o.bad)+len(o.good) > 0 {
		var e *entry
		good := len(o.bad) == 0
		if good {
			e, o.good = o.good[0], o.good[1:]
			e.shown.inGood = false
		} else {
			e, o.bad = o.bad[0], o.bad[1:]
			e.shown.inBad = false
		}
		if isGoodNews(e) == good && hasNews(e) {
			return l.report(e)
		}
	}
	return nil
}

func (l *loop) report(e *entry) *Event {
	result := e.result
	result.Diagnosis = nil
	if result.Removed {
		l.uncount(e)
	} else {
		l.outbox.counts.Remove(e.shown.status)
		l.outbox.counts.Add(result.Status)
		e.shown.status, e.shown.message, e.shown.sent = result.Status, result.Message, true
	}
	event := l.newEvent(ResourceEvent)
	event.EventResource = &result
	return event
}

func (l *loop) newEvent(eventType EventType) *Event {
	event := &Event{Type: eventType, Time: l.now, Counts: l.outbox.counts, AggregateStatus: l.outbox.counts.Status()}
	if event.AggregateStatus != status.Current {
		return event
	}
	for s := range l.streams {
		if s.state == broken || s.state == opening {
			event.AggregateStatus = status.Unknown
		}
	}
	return event
}

// sendLast sends what is left and the summary, and closes the channel.
func (l *loop) sendLast(ctx context.Context, summary *Summary) {
	o := &l.outbox
	if o.events == nil {
		return
	}
	defer close(o.events)
	for events, event := l.offer(); events != nil && o.send(ctx, event); events, event = l.offer() {
		o.next = nil
	}
	last := Event{Type: SummaryEvent, Time: l.now, Counts: l.counts, AggregateStatus: l.counts.Status(), Summary: summary}
	if last.AggregateStatus == status.Current && summary.Outcome != OutcomeMet {
		last.AggregateStatus = status.Unknown
	}
	if o.next == nil && o.send(ctx, last) {
		return
	}
	// The summary takes the place of the oldest event, for a receiver that comes back.
	select {
	case <-o.events:
	default:
	}
	o.events <- last
}

func (o *outbox) send(ctx context.Context, event Event) bool {
	select {
	case o.events <- event:
		return true
	case <-ctx.Done():
	}
	select {
	case o.events <- event:
		return true
	case <-time.After(receiverPatience):
		return false
	}
}
