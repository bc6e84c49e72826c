monitoring.coreos.com/v1 ServiceMonitor:
  - {want: Current}
  - {want: InProgress, says: InvalidConfiguration, status: {bindings: [{name: main, conditions: [Accepted=False InvalidConfiguration]}]}}
monitoring.coreos.com/v1 Prometheus:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Available=True @2, Reconciled=True @2]}}
  - {want: InProgress, says: SomePodsNotReady, status: {conditions: [Available=Degraded SomePodsNotReady @2, Reconciled=True @2]}}
