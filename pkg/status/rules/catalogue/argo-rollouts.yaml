- apiVersion: argoproj.io/v1alpha1
  kinds: [AnalysisTemplate, ClusterAnalysisTemplate]
  noStatus: true

# A paused Rollout waits for its promotion. An invalid spec is not a failure,
# since it may only lack a Service that is on its way. Releases before 1.0 have no phase.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  inProgress: |-
    has(spec.workloadRef) && has(status.workloadObservedGeneration) &&
    metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue(status.workloadObservedGeneration) !=
      status.workloadObservedGeneration
  message: |-
    metadata.annotations['rollout.argoproj.io/workload-generation'] == status.workloadObservedGeneration ? '' :
      'the controller has not seen the last change of its workload yet'
  failed: |-
    status.?abort.orValue(false) ||
    status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.status == 'False' &&
      c.?reason.orValue('') in ['ProgressDeadlineExceeded', 'RolloutAborted'])
  current: |-
    has(status.phase) ? status.phase == 'Healthy' :
      size(status.?pauseConditions.orValue([])) == 0 && !spec.?paused.orValue(false) &&
      !status.?conditions.orValue([]).exists(c, c.type == 'InvalidSpec' && c.status == 'True') &&
      status.?updatedReplicas.orValue(0) >= spec.?replicas.orValue(1) &&
      status.?availableReplicas.orValue(0) >= spec.?replicas.orValue(1) &&
      (has(spec.strategy.blueGreen)
        ? status.currentPodHash == status.blueGreen.activeSelector
        : status.currentPodHash == status.?stableRS.or(status.?canary.?stableRS).orValue('') &&
          status.?replicas.orValue(0) == status.?updatedReplicas.orValue(0))

- apiVersion: argoproj.io/v1alpha1
  kinds: [AnalysisRun, Experiment]
  failed: status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase == 'Successful'
