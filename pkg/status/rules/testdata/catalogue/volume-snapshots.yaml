snapshot.storage.k8s.io/v1 VolumeSnapshotClass:
  - {want: Current}
groupsnapshot.storage.k8s.io/v1beta1 VolumeGroupSnapshotClass:
  - {want: Current}
snapshot.storage.k8s.io/v1 VolumeSnapshot:
  - {want: InProgress}
  - {want: Current, status: {readyToUse: true}}
  - {want: InProgress, says: no space, status: {readyToUse: false, error: {message: no space}}}
