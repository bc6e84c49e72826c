# NotReady is never a failure: the same reasons are given for a Secret or a node pool that is on its way.
- apiVersion: kafka.strimzi.io/v1
  kinds: [Kafka, KafkaUser, KafkaBridge]
  checked: 1.2.0
  noStatus: false

- apiVersion: kafka.strimzi.io/v1
  kinds: [KafkaConnect, KafkaMirrorMaker2]
  checked: 1.2.0
  pods:
    labels: |-
      {'strimzi.io/kind': kind, 'strimzi.io/cluster': metadata.name,
       'strimzi.io/name': metadata.name + (kind == 'KafkaConnect' ? '-connect' : '-mirrormaker2')}
  explainedBy: [StrimziPodSet.core.strimzi.io]

# A pool's status is its spec restated, and is written before any pod changes. The pool owns the pods, not the Kafka.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaNodePool
  checked: 1.2.0
  current: |-
    status.?replicas.orValue(0) == spec.replicas && has(status.observedGeneration) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')
  pods:
    labels: "{'strimzi.io/cluster': metadata.labels['strimzi.io/cluster'], 'strimzi.io/pool-name': metadata.name}"
    replicas: spec.replicas
  explainedBy: [StrimziPodSet.core.strimzi.io]

- apiVersion: core.strimzi.io/v1
  kind: StrimziPodSet
  checked: 1.2.0
  current: status.readyPods == size(spec.pods) && status.currentPods == size(spec.pods)
  message: |-
    '%d of %d pods ready, %d updated'.format([status.readyPods, size(spec.pods), status.currentPods])

# A topic that is marked as unmanaged never gets a Ready condition.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  checked: 1.2.0
  current: status.conditions.exists(c, c.type in ['Ready', 'Unmanaged'] && c.status == 'True')

- apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  checked: 1.2.0
  inProgress: |-
    status.?connectorStatus.?connector.?state.orValue('') == 'UNASSIGNED' ||
    status.?connectorStatus.?tasks.orValue([]).exists(task, task.state in ['FAILED', 'UNASSIGNED'])
  message: |-
    status.connectorStatus.?connector.?state.orValue('') == 'UNASSIGNED' ? 'the connector is UNASSIGNED' :
    status.connectorStatus.tasks.filter(task, task.state in ['FAILED', 'UNASSIGNED'])
      .map(task, 'task %d is %s'.format([task.id, task.state])).join(', ')

# A proposal is the end unless it is approved automatically. A template is never run.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaRebalance
  checked: 1.2.0
  current: |-
    metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('') == 'true' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
    status.conditions.exists(c, c.type == 'ProposalReady' && c.status == 'True') &&
    metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true'
