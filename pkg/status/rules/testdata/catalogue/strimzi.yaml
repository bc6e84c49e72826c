kafka.strimzi.io/v1beta2 Kafka:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Warning=True, Ready=True]}}
  - {want: InProgress, says: TimeoutException, status: {conditions: [NotReady=True TimeoutException]}}
kafka.strimzi.io/v1beta2 KafkaNodePool:
  - {want: Current, spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, conditions: []}}
  - {want: InProgress, says: "2 replicas, 3 wanted", spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 2}}
kafka.strimzi.io/v1beta2 KafkaConnector:
  - {want: Current, status: {conditions: [Ready=True], connectorStatus: {tasks: [{id: 0, state: RUNNING}]}}}
  - {want: InProgress, says: task 0 is FAILED, status: {conditions: [Ready=True], connectorStatus: {tasks: [{id: 0, state: FAILED}]}}}
  - {want: InProgress, says: UNASSIGNED, status: {conditions: [Ready=True], connectorStatus: {connector: {state: UNASSIGNED}}}}
kafka.strimzi.io/v1 KafkaConnect:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True]}}
kafka.strimzi.io/v1 KafkaTopic:
  - {want: Current, status: {conditions: [Ready=True]}}
  - {want: Current, says: Unmanaged, status: {conditions: [Unmanaged=True]}}
  - {want: InProgress, says: ReconciliationPaused, status: {conditions: [ReconciliationPaused=True]}}
  - {want: InProgress, says: fewer partitions, status: {conditions: [Ready=False NotSupported fewer partitions]}}
core.strimzi.io/v1 StrimziPodSet:
  - {want: Current, spec: {pods: [{}, {}]}, status: {pods: 2, readyPods: 2, currentPods: 2}}
  - {want: InProgress, says: 1 updated, spec: {pods: [{}, {}]}, status: {pods: 2, readyPods: 2, currentPods: 1}}
kafka.strimzi.io/v1beta2 KafkaRebalance:
  - {want: Current, status: {conditions: [ProposalReady=True]}}
  - {want: InProgress, metadata: {annotations: {strimzi.io/rebalance-auto-approval: "true"}}, status: {conditions: [ProposalReady=True]}}
  - {want: Current, metadata: {annotations: {strimzi.io/rebalance-template: "true"}}}
