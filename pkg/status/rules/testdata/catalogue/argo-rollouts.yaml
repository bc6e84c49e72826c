argoproj.io/v1alpha1 AnalysisTemplate:
  - {want: Current}
argoproj.io/v1alpha1 AnalysisRun:
  - {want: Current, status: {phase: Successful}}
  - {want: InProgress, status: {phase: Running}}
  - {want: Failed, says: Inconclusive, status: {phase: Inconclusive}}
argoproj.io/v1alpha1 Rollout:
  - {want: InProgress, spec: {}}
  - {want: Current, spec: {}, status: {observedGeneration: "2", phase: Healthy}}
  - {want: InProgress, says: generation 2, spec: {}, status: {observedGeneration: "1", phase: Degraded, abort: true}}
  - {want: InProgress, says: no service, spec: {}, status: {phase: Degraded, message: no service, conditions: [InvalidSpec=True no service]}}
  - {want: Failed, says: analysis failed, spec: {}, status: {phase: Degraded, abort: true, message: analysis failed}}
  - {want: Failed, says: ProgressDeadlineExceeded, spec: {}, status: {phase: Degraded, conditions: [Progressing=False ProgressDeadlineExceeded]}}
  - {want: InProgress, says: before the last change, metadata: {annotations: {rollout.argoproj.io/workload-generation: "5"}}, spec: {workloadRef: {}}, status: {phase: Healthy, workloadObservedGeneration: "4"}}
  - {want: Current, spec: {strategy: {canary: {}}}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, currentPodHash: b, stableRS: b}}
  - {want: InProgress, says: "0 of 1", spec: {replicas: 1, strategy: {blueGreen: {}}}, status: {replicas: 1, updatedReplicas: 1, currentPodHash: b, blueGreen: {activeSelector: a}}}
  # Where it is.
  - want: InProgress
    says: step 2 of 4, 25%, waiting for promotion
    spec: &canary
      replicas: 4
      strategy: {canary: {steps: [{setWeight: 25}, {pause: {}}, {setWeight: 50}, {pause: {duration: 90}}]}}
    status: {phase: Paused, currentStepIndex: 1, pauseConditions: [{reason: CanaryPauseStep}]}
  - want: InProgress
    says: step 4 of 4, 50%, paused for 90s
    spec: *canary
    status: {phase: Paused, currentStepIndex: 3, pauseConditions: [{reason: CanaryPauseStep}]}
  - want: InProgress
    says: step 1 of 4, 25%, more to update (1 of 4 updated, 3 available)
    spec: *canary
    status: {phase: Progressing, message: more to update, currentStepIndex: 0, updatedReplicas: 1, availableReplicas: 3}
  - {want: InProgress, says: 3 of 4 updated, spec: *canary, status: {phase: Progressing, currentStepIndex: 4, updatedReplicas: 3}}
  - want: InProgress
    says: step 2 of 2, 5%, running an analysis
    spec: {strategy: {canary: {trafficRouting: {maxTrafficWeight: 1000}, steps: [{setWeight: 50}, {analysis: {}}]}}}
    status: {phase: Progressing, currentStepIndex: 1}
  - {want: InProgress, says: inconclusive, spec: *canary, status: {phase: Paused, pauseConditions: [{reason: InconclusiveAnalysisRun}]}}
  - {want: InProgress, says: paused (spec.paused is true), spec: {paused: true}, status: {phase: Paused}}
  - want: InProgress
    says: waiting for promotion
    spec: {strategy: {blueGreen: {autoPromotionEnabled: false}}}
    status: {phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
  - want: InProgress
    says: paused for 30s
    spec: {strategy: {blueGreen: {autoPromotionSeconds: 30}}}
    status: {phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
  # An abort: just asked for, left from the last release, left while the controller only scales, and taken back.
  - {want: Failed, says: aborted, spec: *canary, status: {phase: Paused, abort: true, replicas: 4}}
  - want: InProgress
    says: before the last change
    spec: *canary
    status: {observedGeneration: "2", phase: Progressing, abort: true, replicas: 4, conditions: [Progressing=True NewReplicaSetCreated]}
  - {want: Retrying, spec: *canary, status: {phase: Degraded, abort: true, replicas: 6, conditions: [Progressing=False RolloutAborted]}}
  - {want: InProgress, spec: *canary, status: {phase: Degraded, replicas: 4, conditions: [Progressing=False RolloutAborted]}}
  # A new template together with fewer replicas.
  - {want: InProgress, says: before the last change, spec: *canary, status: {observedGeneration: "2", phase: Healthy, updatedReplicas: 5}}
  - {want: Current, spec: {replicas: 1, strategy: {canary: {minPodsPerReplicaSet: 2}}}, status: {phase: Healthy, updatedReplicas: 2}}
