package status

import "github.com/kwait/kwait/pkg/target"

func runStates() []kindStates {
	return []kindStates{{"batch/v1", "Job", jobStates()}, {"v1", "Pod", podStates()}}
}

func jobStates() []state {
	const (
		complete = `status: {conditions: [{type: Complete, status: "True", lastTransitionTime: "2030-01-01T00:00:00Z"}]}`
		backoff  = `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: too many tries, lastTransitionTime: "2030-01-01T00:00:00Z"}]}`
		deleted  = `metadata: {deletionTimestamp: "2030-01-01T00:01:00Z"}, `
	)
	suspended := Options{Manifest: &target.Manifest{Suspended: true}}
	return []state{
		{name: "complete, with no observedGeneration", body: `metadata: {generation: 4}, ` + complete,
			want: "Current/Completed: completed"},
		{name: "not started", body: `status: {}`, want: "InProgress/Pending: no pod is running"},
		{name: "running", body: `status: {active: 1, ready: 1, startTime: "2030-01-01T00:00:00Z"}`,
			want: "InProgress/Running: 1 pod active"},
		{name: "retrying", body: `status: {active: 1, failed: 2}`, want: "InProgress/Running: 1 pod active, 2 failed"},
		{name: "between tries", body: `spec: {backoffLimit: 0}, status: {failed: 1}`,
			want: "InProgress/Running: 0 pods active, 1 failed"},
		{name: "some completions", body: `spec: {completions: 5}, status: {active: 2, succeeded: 3}`,
			want: "InProgress/Running: 2 pods active, 3 of 5 succeeded"},
		{name: "work queue with one success", body: `spec: {parallelism: 3}, status: {active: 2, succeeded: 1}`,
			want: "InProgress/Running: 2 pods active, 1 succeeded"},
		{name: "complete after failed tries",
			body: `status: {failed: 3, succeeded: 1, conditions: [{type: Complete, status: "True"}]}`,
			want: "Current/Completed: completed"},
		{name: "success criteria met", body: `status: {conditions: [{type: SuccessCriteriaMet, status: "True"}]}`,
			want: "InProgress/Running: succeeded, waiting for its last pods to stop"},
		{name: "false conditions",
			body: `status: {active: 1, conditions: [{type: Complete, status: "False"}, {type: Failed, status: "False"}]}`, want: "InProgress/Running: 1 pod active"},
		{name: "failed", body: backoff,
			want: "Failed/BackoffLimitExceeded: failed: BackoffLimitExceeded: too many tries"},
		{name: "failure target",
			body: `status: {active: 1, conditions: [{type: FailureTarget, status: "True", reason: DeadlineExceeded}]}`, want: "Failed/DeadlineExceeded: failed: DeadlineExceeded"},
		{name: "failed with no reason", body: `status: {conditions: [{type: Failed, status: "True"}]}`,
			want: "Failed/Failed: failed"},
		{name: "parallelism 0", body: `spec: {parallelism: 0}`,
			want: "InProgress/Paused: parallelism is 0, so no pod will start"},
		{name: "suspended in the manifest", body: `spec: {suspend: true}`, options: suspended,
			want: "Current/PausedInManifest: suspended, as its manifest says; it has not run to its end"},
		{name: "suspended in the manifest but resumed", body: `spec: {suspend: false}, status: {active: 1}`,
			options: suspended, want: "InProgress/Running: 1 pod active"},
		{name: "suspended only live", body: `spec: {suspend: true}`,
			want: "InProgress/Paused: suspended until spec.suspend is set to false"},
		{name: "suspended for Kueue",
			body: `metadata: {labels: {kueue.x-k8s.io/queue-name: gpu}}, spec: {suspend: true}`, options: suspended,
			want: "InProgress/Paused: suspended until Kueue admits it from queue gpu"},
		{name: "suspended after it failed", body: `spec: {suspend: true}, ` + backoff, options: suspended,
			want: "Failed/BackoffLimitExceeded: failed: BackoffLimitExceeded: too many tries"},
		{name: "complete and removed by its TTL", body: deleted + `spec: {ttlSecondsAfterFinished: 60}, ` + complete,
			want: "Current/Completed: completed"},
		{name: "failed and removed by its TTL", body: deleted + `spec: {ttlSecondsAfterFinished: 0}, ` + backoff,
			want: "Failed/BackoffLimitExceeded: failed: BackoffLimitExceeded: too many tries"},
		{name: "complete and deleted before its TTL", body: deleted + `spec: {ttlSecondsAfterFinished: 3600}, ` +
			complete, want: "Terminating/Deleting: being deleted"},
		{name: "complete and deleted with no TTL", body: deleted + complete,
			want: "Terminating/Deleting: being deleted"},
		{name: "unfinished and deleted", body: deleted + `spec: {ttlSecondsAfterFinished: 0}, status: {active: 1}`,
			want: "Terminating/Deleting: being deleted"},
	}
}
