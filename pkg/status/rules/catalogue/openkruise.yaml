# A partition holds pods back on purpose.
- apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  current: |-
    status.?replicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?availableReplicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?updatedReadyReplicas.or(status.?updatedReplicas).orValue(0) >=
      status.?expectedUpdatedReplicas.orValue(spec.?replicas.orValue(1)) &&
    has(status.observedGeneration)
  message: &counts |-
    '%d wanted, %d ready, %d updated'.format([
      spec.?replicas.orValue(1), status.?readyReplicas.orValue(0), status.?updatedReplicas.orValue(0)])

- apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  current: |-
    status.?replicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?availableReplicas.or(status.?readyReplicas).orValue(0) == spec.?replicas.orValue(1) &&
    (spec.?updateStrategy.?type.orValue('') == 'OnDelete' || status.?updatedReplicas.orValue(0) >=
      spec.?replicas.orValue(1) - spec.?updateStrategy.?rollingUpdate.?partition.orValue(0)) &&
    has(status.observedGeneration)
  message: *counts

- apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  failed: status.phase == 'failed' || status.phase == 'completed' && status.?failed.orValue(0) > 0
  current: |-
    status.phase == 'completed' ||
    spec.?completionPolicy.?type.orValue('') == 'Never' && status.desired > 0 && status.succeeded == status.desired
  message: |-
    '%s; %d of %d pods succeeded'.format([status.phase, status.?succeeded.orValue(0), status.?desired.orValue(0)])

- apiVersion: apps.kruise.io/v1alpha1
  kind: AdvancedCronJob
  noStatus: true

# A GameServer copies the conditions of its pod.
- apiVersion: game.kruise.io/v1alpha1
  kind: GameServer
  inProgress: status.?podStatus.?conditions.orValue([]).exists(c, c.status == 'False')
  message: |-
    status.podStatus.conditions.filter(c, c.status == 'False').map(c, 'its pod has ' + c.type + '=False').join(', ')
