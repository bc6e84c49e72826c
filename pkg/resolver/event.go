package resolver

import (
	"time"

	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// ResourceIdentifier names an object by group, kind, namespace and name.
type ResourceIdentifier = target.ID

// EventType tells which of an event's fields is set.
type EventType string

// The types of event.
const (
	// ResourceEvent has EventResource, whose status or message, or that of a child, has changed.
	ResourceEvent EventType = "resource"
	// NoticeEvent has Notice. It is sent only with Options.NoticeEvents.
	NoticeEvent EventType = "notice"
	// PhaseEvent has EventResource, of which only the present phase, or that of a child, has changed. It is sent only with
	// Options.PhaseEvents.
	PhaseEvent EventType = "phase"
	// LogEvent has Log. It is sent only with Options.FollowLogs.
	LogEvent EventType = "log"
	// SummaryEvent has Summary. There is exactly one, and it is the last.
	SummaryEvent EventType = "summary"
)

// Event is one step of a wait.
type Event struct {
	Type EventType
	Time time.Time
	// AggregateStatus is Unknown until every resource has been reported, unless one has failed.
	AggregateStatus status.Status
	// Counts includes the resources not reported yet, as Unknown.
	Counts        aggregate.Counts
	EventResource *ResourceResult
	// Notice tells of trouble that is not a verdict, such as a lost connection.
	Notice  string
	Summary *Summary
	Log     *LogLine
}

// ResourceResult is where one resource stands.
type ResourceResult struct {
	// ResourceIdentifier has no Name when the result stands for a selector that
	// has too few members.
	ResourceIdentifier ResourceIdentifier
	// Selector is the text of that selector, and empty otherwise.
	Selector string
	status.Verdict
	// Error is why the status is Unknown, when reading or judging failed.
	Error  error
	Source target.Source
	// Zone is a Node's topology zone.
	Zone string
	// Elapsed is the time from the start of the wait to when it last became
	// Current or Failed. In a summary it is the whole wait for the others.
	Elapsed time.Duration
	// Removed tells that the resource no longer counts: it left its selector, it
	// is a selector that now has enough members, or it is skipped as absent.
	Removed bool
	// Diagnosis is set in the summary of a wait that did not succeed, for each
	// resource that is not Current.
	Diagnosis *status.Diagnosis
	// Children are the objects that this one stands for, such as the workloads that an operator made of it. They are
	// not targets, and are not in the counts. If one of them is why this resource is not Current, Message holds the
	// path to it, and Diagnosis is that child's. It is nil if there are none.
	Children *Children
	// Timeline is set for a workload whose pods were waited for.
	Timeline *Timeline
	// Cause is set if a resource beneath this one is why it is not Current.
	Cause *Cause
	// Warnings are those that the text of Warning is made of, each with its code. It is nil if there are none.
	Warnings *Warnings
}

// Children holds the results of a resource's children. It is a type of its own so that results can be compared.
type Children struct {
	Results []ResourceResult
}

// All gives the results, and none for nil.
func (c *Children) All() []ResourceResult {
	if c == nil {
		return nil
	}
	return c.Results
}

// addChild changes the list in place, so it is only for a result that has not been handed out.
func (r *ResourceResult) addChild(child ResourceResult) {
	if r.Children == nil {
		r.Children = &Children{}
	}
	r.Children.Results = append(r.Children.Results, child)
}

// Outcome is how a wait ended.
type Outcome string

// The outcomes.
const (
	// OutcomeMet means that all targets met their goals at the same moment.
	OutcomeMet Outcome = "met"
	// OutcomeFailed means that a target failed.
	OutcomeFailed Outcome = "failed"
	// OutcomeTimeout means that time ran out, or that something was not ready under Options.Once.
	OutcomeTimeout Outcome = "timeout"
	// OutcomeError means that there is no verdict, as when the cluster cannot be read.
	OutcomeError Outcome = "error"
	// OutcomeInterrupted means that the context was cancelled.
	OutcomeInterrupted Outcome = "interrupted"
)

// Summary is the end of a wait.
type Summary struct {
	Outcome Outcome
	Elapsed time.Duration
	// Resources are in input order, with a selector's members sorted in its place.
	Resources []ResourceResult
	Skipped   []Skipped
	// Notices holds each notice of the wait once.
	Notices []string
	// Error is the cause of OutcomeError, OutcomeTimeout or OutcomeInterrupted.
	Error error
	// Start is when the wait began.
	Start time.Time
}

// Event gives the summary as the last event of a wait, which is how a printer takes it.
func (s *Summary) Event() Event {
	event := Event{Type: SummaryEvent, Time: time.Now(), Summary: s}
	for i := range s.Resources {
		event.Counts.Add(s.Resources[i].Status)
	}
	event.AggregateStatus = aggregateStatus(event.Counts, s.Outcome == OutcomeMet)
	return event
}

// Skipped is a target or a child that was not waited for.
type Skipped struct {
	ResourceIdentifier ResourceIdentifier
	Source             target.Source
	Reason             string
}
