- apiVersion: serving.kserve.io/v1alpha1
  kinds: [ServingRuntime, ClusterServingRuntime, ClusterStorageContainer]
  checked: v0.20.0
  noStatus: true

# The old model keeps the service Ready while the new one loads, or fails to. observedGeneration is that of the
# Deployment or the Knative Service beneath, which only tends to move with its own.
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  checked: v0.20.0
  inProgress: status.?modelStatus.?transitionStatus.orValue('') in ['InProgress', 'BlockedByFailedLoad', 'InvalidSpec']
  current: |-
    status.conditions.exists(c, c.status == 'True' &&
      c.type == (metadata.?annotations[?'serving.kserve.io/stop'].orValue('') == 'true' ? 'Stopped' : 'Ready'))
  message: |-
    status.modelStatus.transitionStatus in ['', 'UpToDate'] ? '' :
      'model is ' + status.modelStatus.transitionStatus + ': ' + status.modelStatus.?lastFailureInfo.?message
        .or(status.conditions.filter(c, c.status != 'True' && has(c.message)).map(c, c.message).first()).orValue('no reason given')
