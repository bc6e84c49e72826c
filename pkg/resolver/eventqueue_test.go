package resolver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

func queued(name string, s status.Status, message string, children ...ResourceResult) *ResourceResult {
	return &ResourceResult{
		ResourceIdentifier: ResourceIdentifier{Name: name},
		Verdict:            status.Verdict{Status: s, Message: message},
		Children:           &Children{Results: children},
	}
}

func queuedUnread(name string) *ResourceResult {
	result := queued(name, status.Unknown, "")
	result.Reason = reason.NotRead
	return result
}

func queuedRemoval(name string) *ResourceResult {
	result := queued(name, status.InProgress, "")
	result.Removed = true
	return result
}

// describeEvents gives "name=Status message current/total Aggregate" for each resource event.
func describeEvents(events <-chan Event) []string {
	var lines []string
	for event := range events {
		if r := event.EventResource; r != nil {
			state := string(r.Status)
			if r.Removed {
				state = "removed"
			}
			lines = append(lines, fmt.Sprintf("%s=%s %s %d/%d %s",
				r.ResourceIdentifier.Name, state, r.Message, event.Counts.Current, event.Counts.Total, event.AggregateStatus))
		}
	}
	return lines
}

func TestEventQueue(t *testing.T) {
	child := func(message string) ResourceResult { return *queued("child", status.InProgress, message) }
	for name, test := range map[string]struct {
		// The queue is offered to the receiver after each batch.
		batches [][]*ResourceResult
		want    []string
	}{
		"every change is sent, and nothing else": {
			[][]*ResourceResult{
				{queuedUnread("a"), queuedUnread("b")}, {queued("a", status.InProgress, "x")},
				{queued("a", status.InProgress, "x")}, {queued("a", status.InProgress, "y")},
			},
			[]string{"a=InProgress x 0/2 Unknown", "a=InProgress y 0/2 Unknown"},
		},
		"two that swap never count as both Current": {
			[][]*ResourceResult{
				{queued("a", status.InProgress, "x"), queued("b", status.Current, "x")},
				{queued("a", status.Current, "y"), queued("b", status.InProgress, "y")},
			},
			[]string{
				"a=InProgress x 0/2 Unknown", "b=Current x 1/2 InProgress",
				"b=InProgress y 0/2 InProgress", "a=Current y 1/2 InProgress",
			},
		},
		"only what was reported is reported removed": {
			[][]*ResourceResult{
				{queuedUnread("a"), queued("b", status.InProgress, "x")}, {queuedRemoval("a"), queuedRemoval("b")},
				{queuedRemoval("b")},
			},
			[]string{"b=InProgress x 0/2 Unknown", "b=removed  0/0 Current"},
		},
		"a return cancels a removal that was not sent": {
			[][]*ResourceResult{{queued("a", status.InProgress, "x")}, {queuedRemoval("a"), queued("a", status.Current, "y")}},
			[]string{"a=InProgress x 0/1 InProgress", "a=Current y 1/1 Current"},
		},
		"a child's change is its parent's event": {
			[][]*ResourceResult{
				{queued("a", status.InProgress, "x", child("1"))}, {queued("a", status.InProgress, "x", child("1"))},
				{queued("a", status.InProgress, "x", child("2"))},
			},
			[]string{"a=InProgress x 0/1 InProgress", "a=InProgress x 0/1 InProgress"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			events := make(chan Event, eventBuffer)
			queue := newEventQueue(events)
			for _, batch := range test.batches {
				for _, result := range batch {
					queue.publish(result)
				}
				queue.offer(time.Now(), true)
			}
			queue.finish(t.Context(), (&Summary{}).Event())
			if got := describeEvents(events); !slices.Equal(got, test.want) {
				t.Errorf("got  %q\nwant %q", got, test.want)
			}
		})
	}
}

func TestABlockedReceiverGetsTheLatestResult(t *testing.T) {
	events := make(chan Event)
	queue := newEventQueue(events)
	for round := range 10_000 {
		queue.publish(queued("a", status.InProgress, strconv.Itoa(round)))
		queue.offer(time.Now(), true)
	}
	go queue.finish(t.Context(), (&Summary{}).Event())
	want := []string{"a=InProgress 0 0/1 InProgress", "a=InProgress 9999 0/1 InProgress"}
	if got := describeEvents(events); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAReceiverThatComesBackFindsTheSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		events := make(chan Event, 1)
		queue := newEventQueue(events)
		queue.publish(queued("a", status.InProgress, ""))
		queue.publish(queued("b", status.InProgress, ""))
		queue.finishOrGiveUp(ctx, events, (&Summary{}).Event())
		if event := <-events; event.Type != SummaryEvent {
			t.Errorf("got %+v", event)
		}
	})
}

func TestAFullQueueKeepsEachContainersLastLine(t *testing.T) {
	q := newEventQueue(make(chan Event))
	for range maxQueuedLines + 10 {
		q.log(LogLine{Pod: "a", Text: "row"})
	}
	q.log(LogLine{Pod: "b", Text: "other"})
	q.log(LogLine{Pod: "a", Text: "last", Omitted: 5})
	if got, want := *q.lines[maxQueuedLines-1], (LogLine{Pod: "a", Text: "last", Omitted: 16}); got != want {
		t.Errorf("the last line of a is %+v", got)
	}
	if len(q.lines) != maxQueuedLines+1 {
		t.Errorf("%d lines are queued", len(q.lines))
	}
}
