package status

import (
	"cmp"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func podStates() []state {
	const (
		ready    = `phase: Running, conditions: [{type: Ready, status: "True"}]`
		unready  = `phase: Running, conditions: [{type: Ready, status: "False", message: gate closed}]`
		readyAnd = `phase: Running, conditions: [{type: Ready, status: "True"}, `
		resized  = `metadata: {generation: 2}, spec: {
			initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 200m}}}],
			containers: [{name: app, resources: {limits: {cpu: 1m, memory: 128Mi}, requests: {memory: 1.1Gi}}}]}, status: {`
	)
	return []state{
		{name: "ready", body: `spec: {restartPolicy: Always}, status: {` + ready + `}`, want: "Current/Ready: ready"},
		{name: "restartPolicy defaults to Always", body: `status: {` + ready + `}`, want: "Current/Ready: ready"},
		{name: "ready with a finished init container and a sidecar",
			body: `status: {` + ready + `, initContainerStatuses: [{name: a, state: {terminated: {exitCode: 0}}}, {name: b, ready: true, state: {running: {}}}]}`, want: "Current/Ready: ready"},
		{name: "a container's own policy keeps it running", want: "Current/Ready: ready",
			body: `spec: {restartPolicy: Never, containers: [{name: a, restartPolicy: Always}]}, status: {` + ready + `}`},
		{name: "its containers' own policies let it end", want: "InProgress/Running: running, not yet finished",
			body: `spec: {restartPolicy: Always, containers: [{name: a, restartPolicy: Never}]}, status: {` + ready + `}`},
		{name: "ready but runs once", body: `spec: {restartPolicy: Never}, status: {` + ready + `}`,
			want: "InProgress/Running: running, not yet finished"},
		{name: "ready but runs until it succeeds", body: `spec: {restartPolicy: OnFailure}, status: {` + ready + `}`,
			want: "InProgress/Running: running, not yet finished"},
		{name: "succeeded", body: `status: {phase: Succeeded, conditions: [{type: Ready, status: "False"}]}`,
			want: "Current/Completed: completed"},
		{name: "succeeded and changed since",
			body: `metadata: {generation: 2}, status: {phase: Succeeded, observedGeneration: 1}`,
			want: "Current/Completed: completed"},
		{name: "stopped by its node", want: "Failed/Terminated: stopped by its node: node shutdown",
			body: `spec: {restartPolicy: Always}, status: {phase: Succeeded, reason: Terminated, message: node shutdown}`},
		{name: "stopped with only a condition to tell why", want: "Failed/Stopped: stopped by its node: low on memory",
			body: `spec: {restartPolicy: Always}, status: {phase: Succeeded,
				conditions: [{type: DisruptionTarget, status: "True", message: low on memory}]}`},
		{name: "failed",
			body: `status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`,
			want: "Failed/Failed: failed: container app exited with code 137 (OOMKilled)"},
		{name: "failed in an init container",
			body: `status: {phase: Failed, initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 2, reason: Error}}}]}`,
			want: "Failed/Failed: failed: init container setup exited with code 2"},
		{name: "evicted with Ready left true",
			body: `status: {phase: Failed, reason: Evicted, message: low on memory, conditions: [{type: Ready, status: "True"}]}`, want: "Failed/Evicted: failed: Evicted: low on memory"},
		{name: "lost node with Ready left true",
			body: `status: {phase: Unknown, conditions: [{type: Ready, status: "True"}]}`,
			want: "InProgress/NotReady: its node does not report on it"},
		{name: "dead container with Ready left true",
			body: `status: {` + ready + `, containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]}`,
			want: "InProgress/NotReady: not ready: container app exited with code 1"},
		{name: "dead sidecar with Ready left true",
			body: `status: {` + ready + `, initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 1}}}]}`,
			want: "InProgress/NotReady: not ready: init container proxy exited with code 1"},
		{name: "ready before its image was changed",
			body: `metadata: {generation: 2}, status: {observedGeneration: 1, ` + ready + `}`,
			want: "InProgress/Stale: generation 2 not yet seen by its kubelet"},
		{name: "Ready condition of an older generation",
			body: `metadata: {generation: 2}, status: {observedGeneration: 2, phase: Running, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`,
			want: "InProgress/Stale: generation 2 not yet seen by its kubelet"},
		{name: "kubelet that reports no generation", body: `metadata: {generation: 2}, status: {` + ready + `}`,
			want: "Current/Ready: ready"},
		{name: "ready on the container from before its image was changed",
			want: "InProgress/Updating: container app still runs web:1, not web:2",
			body: `metadata: {generation: 2}, spec: {containers: [{name: app, image: "web:2"}]},
				status: {` + ready + `, containerStatuses: [{name: app, image: "web:1", state: {running: {}}}]}`},
		{name: "resize not yet seen", want: "InProgress/Resizing: container app still has a memory limit of 64Mi, not 128Mi",
			body: resized + ready + `, containerStatuses: [{name: app, state: {running: {}}, resources: {limits: {memory: 64Mi}}}]}`},
		{name: "resize of a sidecar", want: "InProgress/Resizing: container proxy still has a cpu request of 100m, not 200m",
			body: resized + ready + `, initContainerStatuses: [{name: proxy, state: {running: {}}, allocatedResources: {cpu: 100m}}]}`},
		{name: "resize deferred", want: "InProgress/Resizing: its resize is deferred: no room",
			body: resized + readyAnd + `{type: PodResizePending, status: "True", reason: Deferred, message: no room}]}`},
		{name: "resize infeasible", want: "InProgress/Resizing: its resize is infeasible: too large",
			body: resized + readyAnd + `{type: PodResizePending, status: "True", reason: Infeasible, message: too large}]}`},
		{name: "resize in progress", want: "InProgress/Resizing: its resize is in progress",
			body: resized + readyAnd + `{type: PodResizeInProgress, status: "True"}]}`},
		{name: "resize fails", want: "InProgress/Resizing: its resize keeps failing: in use",
			body: resized + readyAnd + `{type: PodResizeInProgress, status: "True", reason: Error, message: in use}]}`},
		{name: "resize before 1.33", body: `status: {resize: Proposed, ` + ready + `}`,
			want: "InProgress/Resizing: its resize is proposed"},
		{name: "resized, as the runtime rounds it", want: "Current/Ready: ready",
			body: resized + ready + `, containerStatuses: [{name: app, state: {running: {}},
				resources: {limits: {cpu: 10m, memory: "134217728"}, requests: {memory: "1181116007"}}}]}`},
		{name: "a cluster that reports no resources", want: "Current/Ready: ready",
			body: resized + ready + `, containerStatuses: [{name: app, state: {running: {}}, resources: {}}]}`},
		{name: "an init container ended before the resize", want: "Current/Ready: ready",
			body: resized + ready + `, initContainerStatuses: [{name: proxy, state: {terminated: {}}, allocatedResources: {cpu: 1}}]}`},
		{name: "never resized, and adjusted by its node", want: "Current/Ready: ready",
			body: `metadata: {generation: 1}, spec: {containers: [{name: app, resources: {limits: {cpu: 1}}}]},
				status: {` + ready + `, containerStatuses: [{name: app, state: {running: {}}, resources: {limits: {cpu: 2}}}]}`},
		{name: "no status", body: ``, want: "InProgress/Pending: pending"},
		{name: "long unschedulable",
			body: `metadata: {creationTimestamp: "2001-01-01T00:00:00Z"}, status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`,
			want: "InProgress/Pending: not scheduled: no room"},
		{name: "initialising",
			body: `status: {phase: Pending, initContainerStatuses: [{name: setup, state: {running: {}}}], containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}]}`,
			want: "InProgress/Pending: pending: init container setup is running"},
		{name: "pulling",
			body: `status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]}`, want: "InProgress/Pending: pending: container app is waiting (ImagePullBackOff)"},
		{name: "one back-off is not yet a failure",
			body: `status: {` + unready + `, containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}}]}`,
			want: "InProgress/NotReady: not ready: container app is waiting (CrashLoopBackOff)"},
		{name: "running but not ready", body: `status: {` + unready + `}`,
			want: "InProgress/NotReady: running, not ready: gate closed"},
		{name: "ready while it shuts down",
			body: `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}, status: {` + ready + `}`,
			want: "Terminating/Deleting: being deleted"},
	}
}

func TestAPodIsNotReadyOnItsOldContainer(t *testing.T) {
	const old = "container app still runs docker.io/library/web:1, not web:2"
	written := metav1.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		generation    int64
		image         string
		startedAfter  time.Duration
		restarts      int32
		managersShown bool
		want          string
	}{
		"changed": {generation: 2, startedAfter: -time.Hour, restarts: 1, managersShown: true,
			want: old},
		"changed in the same second": {generation: 2, managersShown: true, want: old},
		"saved with no managers":     {generation: 2, want: old},
		"server with no generations": {startedAfter: -time.Hour, managersShown: true, want: old},
		"something else changed":     {generation: 2, image: "web:1", startedAfter: -time.Hour, managersShown: true},
		"runs that digest": {generation: 2, image: "web@sha256:aa", startedAfter: -time.Hour,
			managersShown: true},
		"another name, unchanged":  {generation: 1, startedAfter: -time.Hour, managersShown: true},
		"another name, restarted":  {generation: 2, restarts: 1, managersShown: true},
		"another name, ungated":    {generation: 2, startedAfter: time.Minute, managersShown: true},
		"another name, old server": {managersShown: true},
	} {
		p := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Generation: test.generation},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app",
				Image: cmp.Or(test.image, "web:2")}}},
			Status: corev1.PodStatus{
				Phase:      corev1.PodRunning,
				Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
				ContainerStatuses: []corev1.ContainerStatus{{
					Name: "app", Image: "docker.io/library/web:1", ImageID: "web@sha256:aa",
					RestartCount: test.restarts,
					State: corev1.ContainerState{
						Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(written.Add(test.startedAfter))},
					},
				}},
			},
		}
		if test.managersShown {
			fields := metav1.NewFieldsV1(`{"f:spec":{"f:containers":{"k:{\"name\":\"app\"}":{"f:image":{}}}}}`)
			p.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl-set", Time: &written, FieldsV1: fields}}
		}
		got, err := Compute(p, Options{})
		if err != nil || got.Message != cmp.Or(test.want, "ready") || (got.Status == Current) != (test.want == "") {
			t.Errorf("%s: %+v, error %v", name, got, err)
		}
	}
}
