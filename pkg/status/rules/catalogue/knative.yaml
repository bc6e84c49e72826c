# RevisionFailed is also what a pod that waits for a node, or one crash, makes of it, and it clears when a pod is ready.
# A Service takes a new generation before its Configuration has, and names the old revision until then.
- apiVersion: serving.knative.dev/v1
  kind: Service
  checked: v1.23.0
  stale: status.conditions.exists(c, c.type == 'ConfigurationsReady' && c.?reason.orValue('') == 'OutOfDate')
  retrying: &revisionFailed |-
    status.conditions.exists(c, c.type in ['Ready', 'ConfigurationsReady'] && c.status == 'False' &&
      c.?reason.orValue('') == 'RevisionFailed')
  pods:
    labels: "{'serving.knative.dev/service': metadata.name}"
    revisionLabels: &latestRevision "{'serving.knative.dev/revision': status.latestCreatedRevisionName}"
  explainedBy: [Configuration.serving.knative.dev, Revision.serving.knative.dev]

- apiVersion: serving.knative.dev/v1
  kind: Configuration
  checked: v1.23.0
  retrying: *revisionFailed
  pods:
    labels: "{'serving.knative.dev/configuration': metadata.name}"
    revisionLabels: *latestRevision
  explainedBy: [Revision.serving.knative.dev]

# ContainerMissing is any error in looking the image up, which is tried again.
- apiVersion: serving.knative.dev/v1
  kind: Revision
  checked: v1.23.0
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      c.?reason.orValue('') == 'ProgressDeadlineExceeded')
  retrying: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'ContainerMissing')

# The stock installation has these objects, but no controller for them.
- apiVersion: networking.internal.knative.dev/v1alpha1
  kinds: [Certificate, ClusterDomainClaim]
  checked: v1.23.0
  noStatus: true
- apiVersion: caching.internal.knative.dev/v1alpha1
  kind: Image
  checked: v1.23.0
  noStatus: true
