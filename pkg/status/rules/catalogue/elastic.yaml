# Elastic Cloud on Kubernetes. status.version is the lowest that is running. Health is green while the Deployment has
# its minimum of pods, of any revision.
- apiVersion: "*.k8s.elastic.co/v1"
  checked: v3.5.0
  inProgress: |-
    has(status.version) && status.version != spec.?version.orValue(status.version) ||
    has(status.count) && has(spec.count) &&
      (status.?availableNodes.orValue(0) < spec.count || status.count > spec.count)
  message: |-
    status.?version.orValue(spec.version) != spec.version
      ? 'version ' + status.version + ' is running, not ' + spec.version
      : 'health is %s; %d of %d pods available, %d wanted'.format([
          status.health, status.?availableNodes.orValue(0), status.count, spec.count])

# Health is red with no pods, also where a DaemonSet selects no node.
- apiVersion: "*.k8s.elastic.co/v1"
  kinds: [Agent, Beat]
  checked: v3.5.0
  current: |-
    status.health == 'green' && status.?version.orValue(spec.version) == spec.version ||
    status.health == 'red' && !has(status.expectedNodes) &&
      (spec.?daemonSet.?podTemplate.?spec.?nodeSelector.hasValue() ||
       spec.?daemonSet.?podTemplate.?spec.?affinity.?nodeAffinity.hasValue())
  message: |-
    has(status.expectedNodes) && status.?version.orValue(spec.version) != spec.version
      ? 'version ' + status.version + ' is running, not ' + spec.version
      : 'health is %s; %d of %d pods available'.format([
          status.health, status.?availableNodes.orValue(0), status.?expectedNodes.orValue(0)])

- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  checked: v3.5.0
  inProgress: |-
    status.phase != 'Invalid' &&
    (status.phase != 'Ready' || has(status.version) && status.version != spec.version)
  failed: status.phase == 'Invalid'
  message: |-
    status.phase != 'Ready' ? 'phase is ' + status.phase :
      status.version == spec.version ? '' : 'version ' + status.version + ' is running, not ' + spec.version
