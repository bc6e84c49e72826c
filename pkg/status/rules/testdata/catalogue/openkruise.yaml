apps.kruise.io/v1alpha1 CloneSet:
  - {want: Current, spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, availableReplicas: 3, updatedReplicas: 1, updatedReadyReplicas: 1, expectedUpdatedReplicas: 1}}
  - {want: InProgress, says: "1 updated", spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, availableReplicas: 3, updatedReplicas: 1, updatedReadyReplicas: 1, expectedUpdatedReplicas: 3}}
apps.kruise.io/v1beta1 StatefulSet:
  - {want: Current, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: &one {observedGeneration: 2, replicas: 3, readyReplicas: 3, updatedReplicas: 1}}
  - {want: InProgress, spec: {replicas: 3}, status: *one}
apps.kruise.io/v1alpha1 BroadcastJob:
  - {want: Current, spec: {}, status: {phase: completed, desired: 2, succeeded: 2}}
  - {want: InProgress, says: "1 of 2", spec: {}, status: {phase: running, desired: 2, succeeded: 1}}
  - {want: Current, spec: {completionPolicy: {type: Never}}, status: {phase: running, desired: 2, succeeded: 2}}
  - {want: Failed, spec: {}, status: {phase: completed, desired: 2, succeeded: 1, failed: 1}}
  - {want: Current, says: 0 of 0, spec: {completionPolicy: {type: Never}}, status: {phase: running, desired: 0, succeeded: 0}}
apps.kruise.io/v1beta1 DaemonSet:
  - {want: InProgress, says: 2 updated, spec: {}, status: &half {observedGeneration: 2, desiredNumberScheduled: 4, numberAvailable: 4, updatedNumberScheduled: 2}}
  - {want: Current, spec: {updateStrategy: {rollingUpdate: {partition: 2}}}, status: *half}
  - {want: Current, spec: {updateStrategy: {rollingUpdate: {partition: 50%}}}, status: *half}
  - {want: InProgress, spec: {updateStrategy: {rollingUpdate: {partition: 49%}}}, status: *half}
  - {want: Current, spec: {}, status: {observedGeneration: 2, desiredNumberScheduled: 0}}
apps.kruise.io/v1beta1 SidecarSet:
  - {want: Current, spec: {}, status: {observedGeneration: 2, matchedPods: 0, readyPods: 0, updatedPods: 0}}
  - {want: InProgress, says: 1 updated, spec: {updateStrategy: {partition: 0}}, status: &first {observedGeneration: 2, matchedPods: 3, readyPods: 3, updatedPods: 1}}
  - {want: Current, spec: {updateStrategy: {partition: 2}}, status: *first}
apps.kruise.io/v1alpha1 AdvancedCronJob:
  - {want: Current}
game.kruise.io/v1alpha1 GameServer:
  - {want: Current, status: {currentState: Ready, podStatus: {conditions: [Ready=True]}}}
  - {want: InProgress, says: its pod has Ready=False, status: {currentState: Ready, podStatus: {conditions: [Ready=False]}}}
