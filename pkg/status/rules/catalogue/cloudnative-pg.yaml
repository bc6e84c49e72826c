- apiVersion: postgresql.cnpg.io/v1
  kinds: [ScheduledBackup, ImageCatalog, ClusterImageCatalog]
  noStatus: true

# The phases are sentences, but constants of the API. Ready stays True through some of them.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  failed: status.phase.contains('unrecoverable')
  current: |-
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('off') == 'on'
      ? status.conditions.exists(c, c.type == 'cnpg.io/hibernation' && c.status == 'True')
      : status.phase == 'Cluster in healthy state' && status.readyInstances == spec.?instances.orValue(1)
  message: |-
    '%s; %d of %d instances ready'.format([
      status.phase + (has(status.phaseReason) ? ': ' + status.phaseReason : ''),
      status.?readyInstances.orValue(0), spec.?instances.orValue(1)])

- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  failed: status.phase == 'failed'
  current: status.phase == 'completed'
