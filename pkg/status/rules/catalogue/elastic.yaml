# Elastic Cloud on Kubernetes. status.version is the lowest that is running.
- apiVersion: "*.k8s.elastic.co/v1"
  inProgress: has(status.version) && status.version != spec.?version.orValue(status.version)
  message: |-
    status.version == spec.version ? '' : 'version ' + status.version + ' is running, not ' + spec.version

- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  inProgress: |-
    status.phase != 'Invalid' &&
    (status.phase != 'Ready' || has(status.version) && status.version != spec.version)
  failed: status.phase == 'Invalid'
  message: |-
    status.phase != 'Ready' ? 'phase is ' + status.phase :
      status.version == spec.version ? '' : 'version ' + status.version + ' is running, not ' + spec.version
