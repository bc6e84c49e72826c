- apiVersion: serving.kserve.io/v1alpha1
  kinds: [ServingRuntime, ClusterServingRuntime, ClusterStorageContainer]
  noStatus: true

# The old model keeps the service Ready while the new one loads, or fails to.
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  inProgress: status.?modelStatus.?transitionStatus.orValue('') in ['InProgress', 'BlockedByFailedLoad', 'InvalidSpec']
  message: |-
    status.modelStatus.transitionStatus in ['', 'UpToDate'] ? '' :
      'model is ' + status.modelStatus.transitionStatus + ': ' + status.modelStatus.?lastFailureInfo.?message
        .or(status.conditions.filter(c, c.status != 'True' && has(c.message)).map(c, c.message).first()).orValue('no reason given')
