# Flux keeps to the conventions, Stalled included. These kinds always get a status.
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  noStatus: false
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  noStatus: false
- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [GitRepository, OCIRepository, Bucket, HelmChart]
  noStatus: false

# Since v1beta3 these are configuration.
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kinds: [Alert, Provider]
  noStatus: true

# One of type oci is configuration too, and may keep the default observedGeneration of -1.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  ignoreGeneration: true
  inProgress: |-
    spec.?type.orValue('') != 'oci' &&
    status.?observedGeneration.orValue(metadata.?generation.orValue(0)) < metadata.?generation.orValue(0)
  failed: |-
    spec.?type.orValue('') != 'oci' &&
    status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
  current: |-
    spec.?type.orValue('') == 'oci' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
