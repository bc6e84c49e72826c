package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

const maxEvents = 5

// Explain builds a diagnosis around a problem, which may be nil, from the
// events of the objects since the rollout began.
func Explain(
	store *workload.Store, verdict status.Verdict, problem *Problem, objects []workload.Ref, since time.Time,
) *status.Diagnosis {
	diagnosis := &status.Diagnosis{Cause: verdict.Message, Reason: verdict.Reason}
	var events []*workload.Event
	if problem != nil {
		if problem.IsFault() || verdict.Status != status.Failed {
			diagnosis.Cause, diagnosis.Reason = problem.String(), problem.Reason
		}
		diagnosis.AffectedPods, diagnosis.TotalPods = problem.affected, problem.total
		if problem.advice != "" {
			diagnosis.Details = append(diagnosis.Details, problem.advice)
		}
		if problem.exit != nil && !problem.exitUnknown {
			diagnosis.ExitCode = &problem.exit.Code
		}
		if c := problem.Container; c != nil {
			diagnosis.Container, diagnosis.Restarts = c.Name, c.Restarts
		}
		if pod := problem.Pod; pod != nil {
			diagnosis.Pod = pod.Name
			events = slices.DeleteFunc(store.EventsOf(pod.Ref), problem.accountsFor)
			events = append(events, evictionsBefore(store, pod, since)...)
			for _, name := range pod.Claims {
				if claim := store.Claim(name); claim != nil && !claim.Bound {
					events = append(events, store.EventsOf(claim.Ref)...)
				}
			}
		}
	}
	for _, object := range objects {
		if problem != nil && problem.Pod != nil && problem.Pod.Ref == object {
			continue
		}
		events = append(events, slices.DeleteFunc(store.EventsOf(object), func(e *workload.Event) bool {
			return e.Last.Before(since) || e.Reason == diagnosis.Reason && problem != nil
		})...)
	}
	diagnosis.Events = distinct(events, verdict.Message+diagnosis.Cause)
	return diagnosis
}

// evictionsBefore gives the eviction events of earlier pods of the same name. A StatefulSet replaces an evicted pod so
// quickly that a poll may never see it.
func evictionsBefore(store *workload.Store, pod *workload.Pod, since time.Time) []*workload.Event {
	return slices.DeleteFunc(store.EventsOf(workload.Ref{Key: pod.Key}), func(e *workload.Event) bool {
		return e.Reason != "Evicted" || e.About.UID == pod.UID || e.Last.Before(since)
	})
}

// accountsFor tells that an event of the problem's pod only repeats the problem, or follows from it.
func (p *Problem) accountsFor(e *workload.Event) bool {
	switch e.Reason {
	case "BackOff", "Failed", "InspectFailed", "ErrImageNeverPull":
		ofContainer := p.Container != nil && (p.Container.Name == e.Container || isPullOf(p.Container, e))
		return e.Reason == "BackOff" || ofContainer
	case "FailedScheduling":
		return p.Pod.Node != "" || p.Reason == reason.Unschedulable || p.Reason == reason.ClaimUnbound
	case reasonUnhealthy:
		return p.exit != nil && (p.Reason != reason.KilledByProbe || strings.HasPrefix(e.Message, "Readiness"))
	case "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox":
		return p.Container != nil
	default:
		return false
	}
}

// Addresses, counters and generated names make one event look like many.
var varying = regexp.MustCompile(`[-\w]*\d[-\w]*`)

// distinct gives the first few warnings and autoscaler events, with repeats merged. It leaves out an event whose
// message is already in said.
func distinct(events []*workload.Event, said string) []status.ClusterEvent {
	var result []status.ClusterEvent
	index := map[string]int{}
	for _, event := range events {
		notable := event.Warning || strings.HasSuffix(event.Reason, "ScaleUp")
		if !notable || strings.Contains(said, strings.TrimSuffix(event.Message, ":")) {
			continue
		}
		key := event.Reason + varying.ReplaceAllString(event.Message, "")
		if i, repeated := index[key]; repeated {
			result[i].Count += event.Count
		} else if len(result) < maxEvents {
			index[key] = len(result)
			result = append(result, status.ClusterEvent{
				Object: event.About.String(), Reason: event.Reason, Message: event.Message, Count: event.Count,
			})
		}
	}
	return result
}
