# Checked against recordings of v1.10.0, and against the source at commit 9f8d111.
- apiVersion: argoproj.io/v1alpha1
  kinds: [AnalysisTemplate, ClusterAnalysisTemplate]
  checked: v1.10.0
  noStatus: true

# The controller may stamp a new generation on the old status: when it only patches a condition, which keeps an old
# abort, and when it only scales, which keeps the old counts. A paused Rollout waits for its promotion. An invalid spec
# is no failure, since it may only lack a Service that is on its way. Releases before 1.0 have no phase.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  checked: v1.10.0
  stale: |-
    cel.bind(phase, status.?phase.orValue(''), cel.bind(abort, status.?abort.orValue(false),
      abort && phase in ['Progressing', 'Healthy'] ||
      (abort || phase == 'Healthy') && status.?conditions.orValue([]).exists(c,
        c.type == 'Progressing' && c.?reason.orValue('') == 'NewReplicaSetCreated') ||
      phase == 'Healthy' && status.?updatedReplicas.orValue(0) > spec.?replicas.orValue(1) &&
        status.updatedReplicas > spec.?strategy.?canary.?minPodsPerReplicaSet.orValue(0) ||
      has(spec.workloadRef) && has(status.workloadObservedGeneration) && status.workloadObservedGeneration !=
        metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue(status.workloadObservedGeneration)))
  failed: |-
    status.?abort.orValue(false)
      ? has(status.updatedReplicas) || status.?replicas.orValue(spec.?replicas.orValue(1)) == spec.?replicas.orValue(1)
      : status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.status == 'False' &&
          c.?reason.orValue('') == 'ProgressDeadlineExceeded')
  retrying: status.?abort.orValue(false)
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
  message: |-
    status.phase == 'Degraded' ? status.message :
    status.phase == 'Healthy' ? '' :
    status.?abort.orValue(false) ? (status.phase == 'Paused' ? 'aborted' : '') :
    cel.bind(steps, spec.?strategy.?canary.?steps.orValue([]),
    cel.bind(index, status.?currentStepIndex.orValue(size(steps)),
    cel.bind(pause, status.?pauseConditions.orValue([]).map(p, p.reason).first().orValue(''),
      (index >= size(steps) ? '' : 'step %d of %d, %d%%, '.format([index + 1, size(steps),
        steps.slice(0, index + 1).filter(s, has(s.setWeight)).map(s, s.setWeight).last().orValue(0) * 100 /
          spec.strategy.canary.?trafficRouting.?maxTrafficWeight.orValue(100)])) +
      (pause.startsWith('Inconclusive') ? 'the analysis was inconclusive, waiting for promotion' :
       pause == 'CanaryPauseStep' && steps[?index].?pause.?duration.hasValue()
         ? 'paused for ' + string(steps[index].pause.duration) +
           (string(steps[index].pause.duration).matches('^[0-9]+$') ? 's' : '') :
       pause == 'BlueGreenPause' && spec.strategy.blueGreen.?autoPromotionEnabled.orValue(true) &&
         has(spec.strategy.blueGreen.autoPromotionSeconds)
         ? 'paused for %ds'.format([spec.strategy.blueGreen.autoPromotionSeconds]) :
       pause != '' ? 'waiting for promotion' :
       status.phase == 'Paused' ? 'paused' :
       steps[?index].?analysis.hasValue() ? 'running an analysis' :
       steps[?index].?experiment.hasValue() ? 'running an experiment' :
       '%s (%d of %d updated, %d available)'.format([status.?message.orValue('progressing'),
         status.?updatedReplicas.orValue(0), spec.?replicas.orValue(1), status.?availableReplicas.orValue(0)])))))
  pods:
    labels: spec.?selector.?matchLabels.orValue({})
    revisionLabels: "{'rollouts-pod-template-hash': status.currentPodHash}"
    replicas: spec.?replicas.orValue(1)

- apiVersion: argoproj.io/v1alpha1
  kinds: [AnalysisRun, Experiment]
  checked: v1.10.0
  failed: status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase == 'Successful'
