# Velero's kinds have no status subresource, so with no rule a new one would pass.
- apiVersion: velero.io/v1
  kinds: [Backup, Restore]
  checked: v1.18.1
  failed: status.phase in ['Failed', 'PartiallyFailed', 'FailedValidation']
  current: status.phase == 'Completed'

- apiVersion: velero.io/v1
  kind: Schedule
  checked: v1.18.1
  current: status.phase == 'Enabled' || spec.?paused.orValue(false)

- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  checked: v1.18.1
  noStatus: false

- apiVersion: velero.io/v1
  kind: VolumeSnapshotLocation
  checked: v1.18.1
  noStatus: true
