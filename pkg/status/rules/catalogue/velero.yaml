# Velero's kinds have no status subresource, so with no rule a new one would pass.
- apiVersion: velero.io/v1
  kinds: [Backup, Restore]
  failed: status.phase in ['Failed', 'PartiallyFailed', 'FailedValidation']
  current: status.phase == 'Completed'

- apiVersion: velero.io/v1
  kind: Schedule
  current: status.phase == 'Enabled' || spec.?paused.orValue(false)

- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  noStatus: false

- apiVersion: velero.io/v1
  kind: VolumeSnapshotLocation
  noStatus: true
