- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotClass
  checked: v8.6.0
  noStatus: true
- apiVersion: groupsnapshot.storage.k8s.io/v1beta1
  kind: VolumeGroupSnapshotClass
  checked: v8.6.0
  noStatus: true

# The controller retries after an error.
- apiVersion: snapshot.storage.k8s.io/v1
  kinds: [VolumeSnapshot, VolumeSnapshotContent]
  checked: v8.6.0
  current: status.readyToUse
