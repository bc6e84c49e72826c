# NotReady is never a failure: the same reasons are given for a Secret or a node pool that is on its way.
- apiVersion: kafka.strimzi.io/v1beta2
  kinds: [Kafka, KafkaTopic, KafkaUser, KafkaConnect, KafkaBridge, KafkaMirrorMaker2]
  noStatus: false

# A pool has no Ready condition; its Kafka tells whether the nodes run.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  current: |-
    status.?replicas.orValue(0) == spec.replicas && has(status.observedGeneration) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')

- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  inProgress: status.?connectorStatus.?tasks.orValue([]).exists(task, task.state in ['FAILED', 'UNASSIGNED'])
  message: |-
    status.connectorStatus.tasks.filter(task, task.state in ['FAILED', 'UNASSIGNED'])
      .map(task, 'task %d is %s'.format([task.id, task.state])).join(', ')

# A proposal is the end unless it is approved automatically. A template is never run.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  current: |-
    metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('') == 'true' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
    status.conditions.exists(c, c.type == 'ProposalReady' && c.status == 'True') &&
    metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true'
