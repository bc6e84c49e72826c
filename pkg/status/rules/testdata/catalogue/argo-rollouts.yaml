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
  - {want: InProgress, says: CanaryPauseStep, spec: {}, status: {phase: Paused, message: CanaryPauseStep}}
  - {want: InProgress, says: no service, spec: {}, status: {phase: Degraded, conditions: [InvalidSpec=True no service]}}
  - {want: Failed, says: analysis failed, spec: {}, status: {phase: Degraded, abort: true, message: analysis failed}}
  - {want: Failed, says: ProgressDeadlineExceeded, spec: {}, status: {phase: Degraded, conditions: [Progressing=False ProgressDeadlineExceeded]}}
  - {want: InProgress, says: workload, metadata: {annotations: {rollout.argoproj.io/workload-generation: "5"}}, spec: {workloadRef: {}}, status: {phase: Healthy, workloadObservedGeneration: "4"}}
  - {want: Current, spec: {strategy: {canary: {}}}, status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1, currentPodHash: b, stableRS: b}}
  - {want: InProgress, says: "0 of 1", spec: {replicas: 1, strategy: {blueGreen: {}}}, status: {replicas: 1, updatedReplicas: 1, currentPodHash: b, blueGreen: {activeSelector: a}}}
