- apiVersion: postgresql.cnpg.io/v1
  kinds: [ScheduledBackup, ImageCatalog, ClusterImageCatalog]
  checked: v1.30.0
  noStatus: true

# The phases are sentences, but constants of the API. Ready stays True through some of them. There is no generation, and
# the phase is still healthy for a moment after status.image has changed, so only the pods show a new image at once.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  checked: v1.30.0
  stale: has(spec.imageName) && status.?image.orValue(spec.imageName) != spec.imageName
  failed: status.phase.contains('unrecoverable') && !status.?phaseReason.orValue('').startsWith('No pods are active')
  retrying: status.phase.contains('unrecoverable')
  current: |-
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('off') == 'on'
      ? status.conditions.exists(c, c.type == 'cnpg.io/hibernation' && c.status == 'True')
      : status.phase == 'Cluster in healthy state' && status.readyInstances == spec.?instances.orValue(1)
  message: |-
    has(spec.imageName) && status.?image.orValue(spec.imageName) != spec.imageName
      ? 'the image is still ' + status.image :
    '%s; %d of %d instances ready'.format([
      status.phase + (has(status.phaseReason) ? ': ' + status.phaseReason : ''),
      status.?readyInstances.orValue(0), spec.?instances.orValue(1)])
  pods:
    labels: "{'cnpg.io/cluster': metadata.name, 'cnpg.io/podRole': 'instance'}"
    image: status.image
    replicas: "metadata.?annotations[?'cnpg.io/hibernation'].orValue('off') == 'on' ? 0 : spec.?instances.orValue(1)"

- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  checked: v1.30.0
  failed: status.phase == 'failed'
  current: status.phase == 'completed'
