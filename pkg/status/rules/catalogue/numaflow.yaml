# Numaplane records a failed progressive upgrade only in a label of the object that it tried.
- apiVersion: numaflow.numaproj.io/v1alpha1
  kinds: [Pipeline, MonoVertex, InterStepBufferService]
  failed: |-
    metadata.?labels[?'numaplane.numaproj.io/progressive-result-state'].orValue('') == 'failed'
  message: |-
    metadata.labels['numaplane.numaproj.io/progressive-result-state'] == 'failed' ? 'its progressive upgrade failed' : ''

# The health of a child that is paused as asked is Unknown.
- apiVersion: numaplane.numaproj.io/v1alpha1
  kinds: [PipelineRollout, MonoVertexRollout]
  current: |-
    status.phase == 'Deployed' && status.?upgradeInProgress.orValue('') == '' &&
    !status.conditions.exists(c, c.type == 'ProgressiveUpgradeSucceeded' && c.status == 'False') &&
    !status.conditions.exists(c, c.type == 'ChildResourcesHealthy' && c.status == 'False') &&
    (spec.?pipeline.or(spec.?monoVertex).?spec.?lifecycle.?desiredPhase.orValue('') == 'Paused'
      ? status.conditions.exists(c, c.type.endsWith('PausingOrPaused') && c.status == 'True' && c.reason.endsWith('Paused'))
      : !status.conditions.exists(c, c.type.endsWith('PausingOrPaused') && c.status == 'True') &&
        status.conditions.exists(c, c.type == 'ChildResourcesHealthy' && c.status == 'True'))
