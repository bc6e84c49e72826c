monitoring.coreos.com/v1 ServiceMonitor:
  - {want: Current}
  - {want: InProgress, says: InvalidConfiguration, status: {bindings: [{name: main, conditions: [Accepted=False InvalidConfiguration]}]}}
monitoring.coreos.com/v1 Prometheus:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Available=True @2, Reconciled=True @2]}}
  - {want: InProgress, says: SomePodsNotReady, status: {conditions: [Available=Degraded SomePodsNotReady @2, Reconciled=True @2]}}
  - {want: InProgress, says: Available=Degraded, status: {conditions: [Available=Degraded @2, Reconciled=True @2]}}
  - want: Current
    spec: {replicas: 2, shards: 3}
    status: {shards: 3, replicas: 6, updatedReplicas: 6, availableReplicas: 6, conditions: [Available=True @2, Reconciled=True NoSelectedResources @2]}
  - {want: Current, spec: {replicas: 0}, status: {replicas: 0, availableReplicas: 0, conditions: [Available=True @2, Reconciled=True @2]}}
