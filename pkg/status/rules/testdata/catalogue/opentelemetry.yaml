opentelemetry.io/v1alpha1 Instrumentation:
  - {want: Current}
opentelemetry.io/v1beta1 OpenTelemetryCollector:
  - {want: Current, spec: {mode: sidecar}}
  - {want: Current, spec: {}, status: {scale: {statusReplicas: 2/2}}}
  - {want: InProgress, says: "1/2", spec: {}, status: {scale: {statusReplicas: 1/2}}}
  - {want: InProgress, spec: {}, status: {scale: {statusReplicas: 0/0}}}
