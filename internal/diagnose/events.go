package diagnose

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/kwait/kwait/internal/workload"
)

// MostRelevantEvent gives the event that best says why an object with no pods is not ready, or nil.
func MostRelevantEvent(store *workload.Store, object workload.Ref, since time.Time) *workload.Event {
	events := slices.DeleteFunc(store.EventsOf(object), func(e *workload.Event) bool { return e.Last.Before(since) })
	warning := newest(events, func(e *workload.Event) bool { return e.Warning })
	if warning != nil || !object.IsClaim() {
		return warning
	}
	// A claim with no volume or no provisioner says so only in a Normal event.
	return newest(events, func(*workload.Event) bool { return true })
}

// WaitsForConsumer tells whether a claim's newest event says that it is bound only once a pod uses it.
func WaitsForConsumer(store *workload.Store, claim workload.Ref) bool {
	events := store.EventsOf(claim)
	return len(events) > 0 && (events[0].Reason == "WaitForFirstConsumer" || events[0].Reason == "WaitForPodScheduled")
}

// JobEnd gives the event that tells how a Job ended, or nil. A Ref with no UID stands for the newest Job of that name.
func JobEnd(store *workload.Store, job workload.Ref) *workload.Event {
	events := store.EventsOf(job)
	return newest(events, func(e *workload.Event) bool {
		return e.About.UID == events[0].About.UID && slices.Contains([]string{
			"Completed", batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded,
			batchv1.JobReasonPodFailurePolicy, batchv1.JobReasonFailedIndexes,
			batchv1.JobReasonMaxFailedIndexesExceeded,
		}, e.Reason)
	})
}

// newest gives the newest event that passes the test, or nil. The events must be in the order of Store.EventsOf.
func newest(events []*workload.Event, test func(*workload.Event) bool) *workload.Event {
	if i := slices.IndexFunc(events, test); i >= 0 {
		return events[i]
	}
	return nil
}
