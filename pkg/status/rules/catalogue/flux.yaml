# Flux keeps to the conventions, Stalled included. These kinds always get a status. Each version is its controller's.
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  checked: v1.9.0
  noStatus: false
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  checked: v1.6.3
  noStatus: false
- apiVersion: source.toolkit.fluxcd.io/v1
  kinds: [GitRepository, OCIRepository, Bucket, HelmChart]
  checked: v1.9.1
  noStatus: false

# Since v1beta3 these are configuration.
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kinds: [Alert, Provider]
  checked: v1.9.3
  noStatus: true

# One of type oci is configuration too, and may keep the default observedGeneration of -1.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  checked: v1.9.1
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
