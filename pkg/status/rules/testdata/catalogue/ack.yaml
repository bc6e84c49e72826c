s3.services.k8s.aws/v1alpha1 Bucket:
  - {want: InProgress}
  - {want: Current, status: {conditions: [ACK.ResourceSynced=True]}}
  - {want: InProgress, status: {conditions: [ACK.ResourceSynced=False]}}
  - {want: InProgress, says: throttled, status: {conditions: [ACK.ResourceSynced=True, ACK.Recoverable=True throttled]}}
  - {want: Failed, says: bad name, status: {conditions: [ACK.Terminal=True bad name, ACK.ResourceSynced=False]}}
