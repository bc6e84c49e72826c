- apiVersion: opentelemetry.io/v1alpha1
  kind: Instrumentation
  noStatus: true

# A sidecar collector has no pods of its own. The others report "ready/all".
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: |-
    spec.?mode.orValue('') == 'sidecar' ||
    [status.scale.statusReplicas.split('/')].all(n, n[0] == n[1] && (n[1] != '0' || spec.?replicas.orValue(1) == 0))
  message: status.scale.statusReplicas + ' replicas ready'
