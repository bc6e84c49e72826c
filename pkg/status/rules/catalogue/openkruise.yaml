# A partition holds pods back on purpose. ProgressDeadlineExceeded outlives its revision, so it is no failure.
- apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  checked: v1.9.0
  current: |-
    status.?replicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?availableReplicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?updatedReadyReplicas.or(status.?updatedReplicas).orValue(0) >=
      status.?expectedUpdatedReplicas.orValue(spec.?replicas.orValue(1)) &&
    has(status.observedGeneration)
  message: &counts |-
    '%d wanted, %d ready, %d updated'.format([
      spec.?replicas.orValue(1), status.?readyReplicas.orValue(0), status.?updatedReplicas.orValue(0)])
  pods:
    labels: &selected spec.selector.?matchLabels.orValue({})
    revisionLabels: "{'pod-template-hash': status.updateRevision.split('-').last().value()}"
    replicas: status.expectedUpdatedReplicas

- apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  checked: v1.9.0
  current: |-
    status.?replicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?availableReplicas.or(status.?readyReplicas).orValue(0) == spec.?replicas.orValue(1) &&
    (spec.?updateStrategy.?type.orValue('') == 'OnDelete' || status.?updatedReplicas.orValue(0) >=
      spec.?replicas.orValue(1) - spec.?updateStrategy.?rollingUpdate.?partition.orValue(0)) &&
    has(status.observedGeneration)
  message: *counts
  pods:
    labels: *selected
    revisionLabels: "{'controller-revision-hash': status.updateRevision}"
    replicas: status.?updatedReplicas.orValue(0)

# With a node selector in the strategy, the status does not tell how many pods are to be updated.
- apiVersion: apps.kruise.io/v1beta1
  kind: DaemonSet
  checked: v1.9.0
  current: |-
    cel.bind(partition, spec.?updateStrategy.?rollingUpdate.?partition.orValue(0),
      has(status.observedGeneration) && status.?numberAvailable.orValue(0) >= status.desiredNumberScheduled &&
      (spec.?updateStrategy.?type.orValue('') == 'OnDelete' ||
       spec.?updateStrategy.?rollingUpdate.?selector.hasValue() && status.?updatedNumberScheduled.orValue(0) > 0 ||
       status.desiredNumberScheduled - status.?updatedNumberScheduled.orValue(0) <= (string(partition).endsWith('%')
         ? int(string(partition).replace('%', '')) * status.desiredNumberScheduled / 100 : int(partition))))
  message: |-
    '%d wanted, %d available, %d updated'.format([
      status.desiredNumberScheduled, status.?numberAvailable.orValue(0), status.?updatedNumberScheduled.orValue(0)])
  pods:
    labels: *selected
    revisionLabels: "{'controller-revision-hash': status.?updateRevision.or(status.?daemonSetHash).orValue('')}"
    replicas: status.?updatedNumberScheduled.orValue(0)

# A SidecarSet may match no pod.
- apiVersion: apps.kruise.io/v1beta1
  kind: SidecarSet
  checked: v1.9.0
  current: |-
    spec.?updateStrategy.?type.orValue('') == 'NotUpdate' && has(status.observedGeneration) ||
    status.readyPods == status.matchedPods && (status.updatedPods == status.matchedPods ||
      status.updatedPods > 0 && (spec.?updateStrategy.?selector.hasValue() ||
        !(string(spec.?updateStrategy.?partition.orValue(0)) in ['0', '0%'])))
  message: |-
    '%d pods matched, %d ready, %d updated'.format([status.matchedPods, status.readyPods, status.updatedPods])

- apiVersion: apps.kruise.io/v1alpha1
  kind: BroadcastJob
  checked: v1.9.0
  failed: status.phase == 'failed' || status.phase == 'completed' && status.?failed.orValue(0) > 0
  current: |-
    status.phase == 'completed' ||
    spec.?completionPolicy.?type.orValue('') == 'Never' && status.phase == 'running' &&
      status.?succeeded.orValue(0) == status.?desired.orValue(0)
  message: |-
    '%s; %d of %d pods succeeded'.format([status.phase, status.?succeeded.orValue(0), status.?desired.orValue(0)])

- apiVersion: apps.kruise.io/v1alpha1
  kind: AdvancedCronJob
  checked: v1.9.0
  noStatus: true

# A GameServer copies the conditions of its pod.
- apiVersion: game.kruise.io/v1alpha1
  kind: GameServer
  inProgress: status.?podStatus.?conditions.orValue([]).exists(c, c.status == 'False')
  message: |-
    status.podStatus.conditions.filter(c, c.status == 'False').map(c, 'its pod has ' + c.type + '=False').join(', ')
