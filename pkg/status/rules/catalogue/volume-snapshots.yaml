- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotClass
  noStatus: true
- apiVersion: groupsnapshot.storage.k8s.io/v1beta1
  kind: VolumeGroupSnapshotClass
  noStatus: true

# The controller retries after an error.
- apiVersion: snapshot.storage.k8s.io/v1
  kinds: [VolumeSnapshot, VolumeSnapshotContent]
  current: status.readyToUse
