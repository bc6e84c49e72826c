serving.knative.dev/v1 Service:
  - {want: Current, status: {conditions: [Ready=True]}}
  - {want: InProgress, status: {conditions: [Ready=False RevisionMissing]}}
  - {want: Retrying, says: no image, status: {conditions: [Ready=False RevisionMissing, ConfigurationsReady=False RevisionFailed no image]}}
  - {want: InProgress, says: before the last change, status: {conditions: [Ready=False RevisionFailed, ConfigurationsReady=Unknown OutOfDate]}}
serving.knative.dev/v1 Configuration:
  - {want: Current, status: {conditions: [Ready=True]}}
  - {want: Retrying, says: no node, status: {conditions: [Ready=False RevisionFailed no node]}}
serving.knative.dev/v1 Revision:
  - {want: Current, status: {conditions: [Ready=True, Active=False NoTraffic]}}
  - {want: InProgress, status: {conditions: [Ready=Unknown Deploying]}}
  - {want: Retrying, status: {conditions: [Ready=False ContainerMissing]}}
  - {want: Failed, status: {conditions: [Ready=False ProgressDeadlineExceeded]}}
networking.internal.knative.dev/v1alpha1 Certificate:
  - {want: Current}
  - {want: InProgress, status: {conditions: [Ready=Unknown]}}
caching.internal.knative.dev/v1alpha1 Image:
  - {want: Current}
