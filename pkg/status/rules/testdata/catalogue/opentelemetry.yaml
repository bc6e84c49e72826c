opentelemetry.io/v1alpha1 Instrumentation:
  - {want: Current}
opentelemetry.io/v1beta1 OpenTelemetryCollector:
  - {want: Current, spec: {mode: sidecar}}
  - {want: Current, spec: {}, status: {scale: {statusReplicas: 2/2}}}
  - {want: InProgress, says: "1/2", spec: {}, status: {scale: {statusReplicas: 1/2}}}
  - {want: InProgress, spec: {}, status: {scale: {statusReplicas: 0/0}}}
  - {want: Current, spec: {mode: daemonset, replicas: 1, nodeSelector: {gpu: "yes"}}, status: {scale: {statusReplicas: 0/0}}}
  - {want: InProgress, spec: {mode: daemonset, replicas: 1}, status: {scale: {statusReplicas: 0/0}}}
  - {want: InProgress, says: bad port, spec: {}, status: {scale: {statusReplicas: 2/2}, conditions: [Ready=False ReconcileError @2 bad port]}}
  - {want: InProgress, says: "still otel:1", spec: {image: "otel:2"}, status: {image: "otel:1", scale: {statusReplicas: 2/2}}}
