velero.io/v1 Backup:
  - {want: InProgress}
  - {want: InProgress, status: {phase: InProgress}}
  - {want: Current, status: {phase: Completed}}
  - {want: Failed, status: {phase: PartiallyFailed}}
velero.io/v1 Schedule:
  - {want: Current, spec: {}, status: {phase: Enabled}}
  - {want: InProgress, says: FailedValidation, spec: {}, status: {phase: FailedValidation}}
velero.io/v1 BackupStorageLocation:
  - {want: InProgress}
  - {want: Current, status: {phase: Available}}
velero.io/v1 VolumeSnapshotLocation:
  - {want: Current}
