- apiVersion: opentelemetry.io/v1alpha1
  kind: Instrumentation
  checked: v0.158.0
  noStatus: true

# A sidecar collector has no pods of its own. The others report "ready/all", which a DaemonSet that selects no node
# leaves at 0/0. Ready=True means only that the workload was written; an error leaves the old counts.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  checked: v0.158.0
  current: |-
    spec.?mode.orValue('') == 'sidecar' ||
    !status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False') &&
    (spec.?image.orValue('') == '' || status.?image.orValue(spec.image) == spec.image) &&
    cel.bind(counts, status.scale.statusReplicas.split('/'), counts[0] == counts[1] && (counts[1] != '0' ||
      (spec.?mode.orValue('') == 'daemonset'
        ? has(spec.nodeSelector) || spec.?affinity.?nodeAffinity.hasValue()
        : spec.?replicas.orValue(1) == 0)))
  message: |-
    status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False') ? '' :
    spec.?image.orValue('') != '' && status.?image.orValue(spec.image) != spec.image
      ? 'the image is still ' + status.image : status.scale.statusReplicas + ' replicas ready'
