package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/kwait/kwait/pkg/status"
)

const (
	reasonWaitForConsumer = "WaitForFirstConsumer"
	maxEvents             = 5
)

// Telling gives the event that best says why an object with no pods is not ready, or nil.
func (n *Namespace) Telling(object Ref, since time.Time) *Event {
	events := slices.DeleteFunc(n.eventsOf(object), func(e *Event) bool { return e.Last.Before(since) })
	if warning := newest(events, func(e *Event) bool { return e.Warning }); warning != nil || object.Kind != KindClaim {
		return warning
	}
	// A claim with no volume or no provisioner says so only in a Normal event.
	return newest(events, func(*Event) bool { return true })
}

// WaitsForConsumer tells whether a claim's newest event says that it is bound only once a pod uses it.
func (n *Namespace) WaitsForConsumer(claim Ref) bool {
	events := n.eventsOf(claim)
	return len(events) > 0 && (events[0].Reason == reasonWaitForConsumer || events[0].Reason == "WaitForPodScheduled")
}

// JobEnd gives the event that tells how a Job ended, or nil. With no UID it is
// the newest Job of that name.
func (n *Namespace) JobEnd(job Ref) *Event {
	events := n.eventsOf(job)
	return newest(events, func(e *Event) bool {
		return e.About.UID == events[0].About.UID && slices.Contains([]string{
			"Completed", batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonPodFailurePolicy,
			batchv1.JobReasonFailedIndexes, batchv1.JobReasonMaxFailedIndexesExceeded,
		}, e.Reason)
	})
}

// Explain builds a diagnosis around a problem, which may be nil, from the
// events of the objects since the rollout began.
func (n *Namespace) Explain(verdict status.Verdict, problem *Problem, objects []Ref, since time.Time) *status.Diagnosis {
	diagnosis := &status.Diagnosis{Cause: verdict.Message, Reason: verdict.Reason}
	var events []*Event
	if problem != nil {
		if problem.IsFault() || verdict.Status != status.Failed {
			diagnosis.Cause, diagnosis.Reason = problem.String(), problem.Reason
		}
		diagnosis.AffectedPods, diagnosis.TotalPods = problem.affected, problem.total
		if problem.advice != "" {
			diagnosis.Details = append(diagnosis.Details, problem.advice)
		}
		if problem.exit != nil {
			diagnosis.ExitCode = &problem.exit.Code
		}
		if c := problem.Container; c != nil {
			diagnosis.Container, diagnosis.Restarts = c.Name, c.Restarts
		}
		if pod := problem.Pod; pod != nil {
			diagnosis.Pod = pod.Name
			events = slices.DeleteFunc(n.eventsOf(pod.Ref), problem.accountsFor)
			for _, name := range pod.Claims {
				if claim, found := n.Claims.Get(name); found && !claim.Bound {
					events = append(events, n.eventsOf(claim.Ref)...)
				}
			}
		}
	}
	for _, object := range objects {
		if problem != nil && problem.Pod != nil && problem.Pod.Ref == object {
			continue
		}
		events = append(events, slices.DeleteFunc(n.eventsOf(object), func(e *Event) bool {
			return e.Last.Before(since) || e.Reason == diagnosis.Reason && problem != nil
		})...)
	}
	diagnosis.Events = distinct(events, verdict.Message+diagnosis.Cause)
	return diagnosis
}

// accountsFor tells that an event of the problem's pod only repeats the problem, or follows from it.
func (p *Problem) accountsFor(e *Event) bool {
	switch e.Reason {
	case "BackOff", "Failed", "InspectFailed", "ErrImageNeverPull":
		return e.Reason == "BackOff" || p.Container != nil && p.Container.Name == e.Container
	case "FailedScheduling":
		return p.Pod.Node != "" || p.Reason == "Unschedulable" || p.Reason == "ClaimUnbound"
	case "Unhealthy":
		return p.exit != nil && (p.Reason != "KilledByProbe" || strings.HasPrefix(e.Message, "Readiness"))
	case "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox":
		return p.Container != nil
	default:
		return false
	}
}

// Addresses, counters and generated names make one event look like many.
var varying = regexp.MustCompile(`[-\w]*\d[-\w]*`)

func distinct(events []*Event, said string) []status.ClusterEvent {
	var result []status.ClusterEvent
	index := map[string]int{}
	for _, event := range events {
		if !event.Warning && !strings.HasSuffix(event.Reason, "ScaleUp") || strings.Contains(said, strings.TrimSuffix(event.Message, ":")) {
			continue
		}
		key := event.Reason + varying.ReplaceAllString(event.Message, "")
		if i, repeated := index[key]; repeated {
			result[i].Count += event.Count
		} else if len(result) < maxEvents {
			index[key] = len(result)
			result = append(result, status.ClusterEvent{Object: event.About.String(), Reason: event.Reason, Message: event.Message, Count: event.Count})
		}
	}
	return result
}
