package status

import "github.com/kwait/kwait/pkg/target"

// seen builds a workload whose controller has observed its generation.
func seen(spec, status string) string {
	return "metadata: {generation: 2}, spec: {" + spec + "}, status: {observedGeneration: 2, " + status + "}"
}

func workloadStates() []kindStates {
	return []kindStates{
		{"apps/v1", "Deployment", deploymentStates()},
		{"apps/v1", "StatefulSet", statefulSetStates()},
		{"apps/v1", "DaemonSet", daemonSetStates()},
		{"apps/v1", "ReplicaSet", append(replicaSetStates(),
			state{name: "saved with no generation", body: `spec: {replicas: 0}`,
				want: "InProgress/Stale: not yet seen by its controller"})},
		{"v1", "ReplicationController", replicaSetStates()},
	}
}

func deploymentStates() []state {
	const (
		done      = "replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3"
		held      = "replicas: 3, readyReplicas: 3, availableReplicas: 3"
		stuck     = "replicas: 4, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3"
		available = `, conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`
		timedOut  = `, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`
	)
	paused := Options{Manifest: &target.Manifest{Paused: true}}
	return []state{
		{name: "rolled out", body: seen("replicas: 3", done+available),
			want: "Current/Available: 3 of 3 pods available"},
		{name: "rolled out with no conditions", body: seen("replicas: 3", done),
			want: "Current/Available: 3 of 3 pods available"},
		{name: "just created", body: `metadata: {generation: 1}, spec: {replicas: 3}, status: {}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "just created with no replicas", body: `metadata: {generation: 1}, spec: {replicas: 0}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "full counters with no observedGeneration", body: `spec: {replicas: 3}, status: {` + done + `}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "success of the last generation",
			body: `metadata: {generation: 3}, spec: {replicas: 3}, status: {observedGeneration: 2, ` + done +
				available + `}`,
			want: "InProgress/Stale: generation 3 not yet seen by its controller"},
		{name: "deadline of the last generation",
			body: `metadata: {generation: 3}, spec: {replicas: 3}, status: {observedGeneration: 2, ` + stuck +
				timedOut + `}`,
			want: "InProgress/Stale: generation 3 not yet seen by its controller"},
		{name: "available on old pods alone", body: seen("replicas: 3", held+available),
			want: "InProgress/Updating: 0 of 3 pods updated, 3 old pods left"},
		{name: "half way", body: seen("replicas: 3", stuck+available),
			want: "InProgress/Updating: 1 of 3 pods updated, 3 old pods left, 1 not available"},
		{name: "only the old one of two pods is available",
			body: seen("replicas: 1",
				"replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1"+available),
			want: "InProgress/Updating: 1 of 1 pod updated, 1 old pod left, 1 not available"},
		{name: "surge leftover",
			body: seen("replicas: 3",
				"replicas: 4, updatedReplicas: 3, readyReplicas: 4, availableReplicas: 4"+available),
			want: "InProgress/Updating: 3 of 3 pods updated, 1 old pod left"},
		{name: "within maxUnavailable",
			body: seen("replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 1}}",
				"replicas: 3, updatedReplicas: 3, readyReplicas: 2, availableReplicas: 2"+available),
			want: "InProgress/Unavailable: 2 of 3 updated pods available"},
		{name: "maxUnavailable covers every pod",
			body: seen("replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 100%}}",
				"replicas: 1, updatedReplicas: 1"+available),
			want: "InProgress/Unavailable: 0 of 1 updated pod available"},
		{name: "within minReadySeconds",
			body: seen("replicas: 3, minReadySeconds: 30",
				"replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 1"),
			want: "InProgress/Unavailable: 1 of 3 updated pods available, 2 ready for less than minReadySeconds"},
		{name: "recreate between revisions", body: seen("replicas: 3, strategy: {type: Recreate}", ""),
			want: "InProgress/Creating: 0 of 3 pods created"},
		{name: "scaled up by an autoscaler", body: seen("replicas: 5", done+available),
			want: "InProgress/Creating: 3 of 5 pods created"},
		{name: "scaling down", body: seen("replicas: 1", done+available),
			want: "InProgress/ScalingDown: scaling down to 1: 2 extra pods left"},
		{name: "scaling to zero", body: seen("replicas: 0", held),
			want: "InProgress/ScalingDown: scaling down to 0: 3 extra pods left"},
		{name: "scaled to zero", body: seen("replicas: 0", ""), want: "Current/ScaledToZero: scaled to zero"},
		{name: "scaled to zero after a deadline", body: seen("replicas: 0", "replicas: 0"+timedOut),
			want: "Current/ScaledToZero: scaled to zero"},
		{name: "replicas default to one", body: seen("", ""), want: "InProgress/Creating: 0 of 1 pod created"},
		{name: "deadline exceeded", body: seen("replicas: 3", stuck+timedOut),
			want: "Failed/ProgressDeadlineExceeded: progress deadline exceeded: 1 of 3 pods updated, 3 old pods left, 1 not available"},
		{name: "deadline left after a rollback", body: seen("replicas: 3", done+timedOut),
			want: "Current/Available: 3 of 3 pods available"},
		{name: "pods refused",
			body: seen("replicas: 3",
				`replicas: 1, updatedReplicas: 1, conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]`),
			want: "InProgress/Creating: 1 of 3 pods created, 0 available: exceeded quota"},
		{name: "paused in the manifest", body: seen("replicas: 3, paused: true", held), options: paused,
			want:    "Current/PausedInManifest: paused: 0 of 3 pods updated, 3 old pods left",
			warning: "the manifest pauses"},
		{name: "paused in the manifest but resumed", body: seen("replicas: 3", held), options: paused,
			want: "InProgress/Updating: 0 of 3 pods updated, 3 old pods left"},
		{name: "paused only live", body: seen("replicas: 3, paused: true", held),
			options: Options{Manifest: &target.Manifest{}},
			want:    "InProgress/Paused: paused until kubectl rollout resume: 0 of 3 pods updated, 3 old pods left"},
		{name: "paused after a deadline", body: seen("replicas: 3, paused: true", held+timedOut),
			want: "InProgress/Paused: paused until kubectl rollout resume: 0 of 3 pods updated, 3 old pods left"},
		{name: "paused with nothing left to roll out", body: seen("replicas: 3, paused: true", done),
			want: "Current/Available: 3 of 3 pods available", warning: "is paused"},
	}
}

func statefulSetStates() []state {
	const (
		up       = "replicas: 3, readyReplicas: 3, availableReplicas: 3"
		settled  = ", updatedReplicas: 3, currentReplicas: 3, currentRevision: b, updateRevision: b"
		rolling  = ", currentRevision: a, updateRevision: b"
		onDelete = "replicas: 3, updateStrategy: {type: OnDelete}"
	)
	partition := func(n string) string {
		return "replicas: 3, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: " + n + "}}"
	}
	return []state{
		{name: "rolled out", body: seen(partition("0"), up+settled), want: "Current/Available: 3 of 3 pods available"},
		{name: "no observedGeneration", body: `metadata: {generation: 1}, spec: {replicas: 0}, status: {replicas: 0}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "stale", body: `metadata: {generation: 3}, spec: {replicas: 3}, status: {observedGeneration: 2, ` +
			up + settled + `}`, want: "InProgress/Stale: generation 3 not yet seen by its controller"},
		{name: "first pod starting", body: seen("replicas: 3", "replicas: 1, updatedReplicas: 1"),
			want: "InProgress/Creating: 1 of 3 pods created, 0 available"},
		{name: "ready but not available",
			body: seen("replicas: 3, minReadySeconds: 20",
				"replicas: 3, readyReplicas: 3, availableReplicas: 2"+settled),
			want: "InProgress/Unavailable: 2 of 3 pods available, 1 ready for less than minReadySeconds"},
		{name: "all ready on the old revision", body: seen("replicas: 3", up+rolling),
			want: "InProgress/Updating: 0 of 3 pods updated"},
		{name: "new pod not ready",
			body: seen("replicas: 3",
				"replicas: 3, readyReplicas: 2, availableReplicas: 2, updatedReplicas: 1"+rolling),
			want: "InProgress/Updating: 1 of 3 pods updated, 1 not available"},
		{name: "a terminating pod still counts as ready",
			body: seen("replicas: 3", up+", updatedReplicas: 2, currentRevision: b, updateRevision: b"),
			want: "InProgress/Updating: 2 of 3 pods updated"},
		{name: "revisions differ with partition 0", body: seen(partition("0"), up+", updatedReplicas: 3"+rolling),
			want: "InProgress/Updating: revision b is not yet the current one"},
		{name: "revisions differ with no partition", body: seen("replicas: 3", up+", updatedReplicas: 3"+rolling),
			want: "InProgress/Updating: revision b is not yet the current one"},
		{name: "partition reached", body: seen(partition("2"), up+", updatedReplicas: 1"+rolling),
			want: "Current/Available: 3 of 3 pods available, 1 updated (partition 2)"},
		{name: "partition not reached", body: seen(partition("1"), up+", updatedReplicas: 1"+rolling),
			want: "InProgress/Updating: 1 of 2 pods updated"},
		{name: "partition reached, canary not available",
			body: seen(partition("2"),
				"replicas: 3, readyReplicas: 2, availableReplicas: 2, updatedReplicas: 1"+rolling),
			want: "InProgress/Unavailable: 2 of 3 pods available"},
		{name: "partition above replicas", body: seen(partition("9"), up+rolling),
			want: "Current/Available: 3 of 3 pods available, 0 updated (partition 9)"},
		{name: "canary being rolled back",
			body: seen(partition("2"), up+", updatedReplicas: 2, currentRevision: a, updateRevision: a"),
			want: "InProgress/Updating: 2 of 3 pods updated"},
		{name: "scaling down", body: seen("replicas: 2", up+settled),
			want: "InProgress/ScalingDown: scaling down to 2: 1 extra pod left"},
		{name: "scaled to zero", body: seen("replicas: 0", "currentRevision: b, updateRevision: b"),
			want: "Current/ScaledToZero: scaled to zero"},
		{name: "OnDelete with no pods", body: seen(onDelete, ""), want: "InProgress/Creating: 0 of 3 pods created"},
		{name: "OnDelete not available",
			body: seen(onDelete, "replicas: 3, readyReplicas: 1, availableReplicas: 1"+rolling),
			want: "InProgress/Unavailable: 1 of 3 pods available"},
		{name: "OnDelete outdated", body: seen(onDelete, up+", updatedReplicas: 1"+rolling),
			want: "Current/Available: 3 of 3 pods available", warning: "2 outdated pods"},
		{name: "OnDelete whose currentRevision never follows",
			body: seen(onDelete, up+", updatedReplicas: 3"+rolling), want: "Current/Available: 3 of 3 pods available"},
		{name: "Recreate", body: seen("replicas: 3, updateStrategy: {type: Recreate}", up+rolling),
			want: "InProgress/Updating: 0 of 3 pods updated"},
	}
}

func daemonSetStates() []state {
	const (
		up       = "desiredNumberScheduled: 3, currentNumberScheduled: 3, numberReady: 3, numberAvailable: 3"
		onDelete = "updateStrategy: {type: OnDelete}"
	)
	return []state{
		{name: "rolled out", body: seen("", up+", updatedNumberScheduled: 3"),
			want: "Current/Available: 3 of 3 pods available"},
		{name: "zeros before the controller has looked",
			body: `metadata: {generation: 1}, status: {desiredNumberScheduled: 0, numberReady: 0}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "stale",
			body: `metadata: {generation: 3}, status: {observedGeneration: 2, updatedNumberScheduled: 3, ` + up + `}`,
			want: "InProgress/Stale: generation 3 not yet seen by its controller"},
		{name: "no matching node", body: seen("", "desiredNumberScheduled: 0"),
			want: "Current/NoNodes: no node matches", warning: "runs nowhere"},
		{name: "all available on the old revision", body: seen("", up),
			want: "InProgress/Updating: 0 of 3 pods updated"},
		{name: "half way",
			body: seen("",
				"desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberReady: 2, numberAvailable: 2"),
			want: "InProgress/Updating: 2 of 3 pods updated, 1 not available"},
		{name: "within maxUnavailable",
			body: seen("updateStrategy: {rollingUpdate: {maxUnavailable: 1}}",
				"desiredNumberScheduled: 1, updatedNumberScheduled: 1"),
			want: "InProgress/Unavailable: 0 of 1 pod available"},
		{name: "a pod stays on a tainted node",
			body: seen("", up+", updatedNumberScheduled: 3, numberMisscheduled: 1"),
			want: "Current/Available: 3 of 3 pods available"},
		{name: "OnDelete not available",
			body: seen(onDelete, "desiredNumberScheduled: 3, numberReady: 1, numberAvailable: 1"),
			want: "InProgress/Unavailable: 1 of 3 pods available"},
		{name: "OnDelete outdated", body: seen(onDelete, up+", updatedNumberScheduled: 2"),
			want: "Current/Available: 3 of 3 pods available", warning: "1 outdated pod:"},
	}
}

func replicaSetStates() []state {
	const up = "replicas: 2, readyReplicas: 2, availableReplicas: 2"
	return []state{
		{name: "available", body: seen("replicas: 2", up), want: "Current/Available: 2 of 2 pods available"},
		{name: "just created", body: `metadata: {generation: 1}, spec: {replicas: 0}`,
			want: "InProgress/Stale: not yet seen by its controller"},
		{name: "stale", body: `metadata: {generation: 3}, spec: {replicas: 2}, status: {observedGeneration: 2, ` +
			up + `}`, want: "InProgress/Stale: generation 3 not yet seen by its controller"},
		{name: "not available", body: seen("replicas: 2", "replicas: 2, readyReplicas: 1, availableReplicas: 1"),
			want: "InProgress/Unavailable: 1 of 2 pods available"},
		{name: "extras", body: seen("replicas: 1", "replicas: 2, readyReplicas: 1, availableReplicas: 1"),
			want: "InProgress/ScalingDown: scaling down to 1: 1 extra pod left"},
		{name: "adopted pods with fewer labels", body: seen("replicas: 2", up+", fullyLabeledReplicas: 0"),
			want: "Current/Available: 2 of 2 pods available"},
		{name: "pods refused",
			body: seen("replicas: 2",
				`conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]`),
			want: "InProgress/Creating: 0 of 2 pods created: exceeded quota"},
		{name: "scaled to zero", body: seen("replicas: 0", ""), want: "Current/ScaledToZero: scaled to zero"},
	}
}
