serving.kserve.io/v1alpha1 ServingRuntime:
  - {want: Current}
serving.kserve.io/v1beta1 InferenceService:
  - {want: Current, status: {conditions: [Ready=True], modelStatus: {transitionStatus: UpToDate}}}
  - {want: InProgress, says: too big, status: {conditions: [Ready=True], modelStatus: {transitionStatus: BlockedByFailedLoad, lastFailureInfo: {message: too big}}}}
  - {want: InProgress, says: no revision, status: {conditions: [Ready=Unknown no revision], modelStatus: {transitionStatus: InProgress}}}
  - {want: Current, metadata: {annotations: {serving.kserve.io/stop: "true"}}, status: &stopped {conditions: [Ready=False Stopped, Stopped=True]}}
  - {want: InProgress, says: Stopped, status: *stopped}
