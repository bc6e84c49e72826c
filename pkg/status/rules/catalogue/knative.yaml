# Ready is Unknown while Knative works. These reasons for False are those of a revision that it has given up on.
- apiVersion: serving.knative.dev/v1
  kinds: [Service, Configuration]
  failed: |-
    status.conditions.exists(c, c.type in ['Ready', 'ConfigurationsReady'] && c.status == 'False' &&
      c.?reason.orValue('') == 'RevisionFailed')

- apiVersion: serving.knative.dev/v1
  kind: Revision
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      c.?reason.orValue('') in ['ProgressDeadlineExceeded', 'ContainerMissing'])

# The stock installation has these objects, but no controller for them.
- apiVersion: networking.internal.knative.dev/v1alpha1
  kinds: [Certificate, ClusterDomainClaim]
  noStatus: true
- apiVersion: caching.internal.knative.dev/v1alpha1
  kind: Image
  noStatus: true
