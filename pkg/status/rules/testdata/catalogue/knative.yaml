serving.knative.dev/v1 Service:
  - {want: Current, status: {conditions: [Ready=True]}}
  - {want: InProgress, status: {conditions: [Ready=False RevisionMissing]}}
  - {want: Failed, says: no image, status: {conditions: [Ready=False RevisionMissing, ConfigurationsReady=False RevisionFailed no image]}}
serving.knative.dev/v1 Revision:
  - {want: Current, status: {conditions: [Ready=True, Active=False NoTraffic]}}
  - {want: InProgress, status: {conditions: [Ready=Unknown Deploying]}}
  - {want: Failed, status: {conditions: [Ready=False ContainerMissing]}}
networking.internal.knative.dev/v1alpha1 Certificate:
  - {want: Current}
  - {want: InProgress, status: {conditions: [Ready=Unknown]}}
caching.internal.knative.dev/v1alpha1 Image:
  - {want: Current}
