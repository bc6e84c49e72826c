sql.cnrm.cloud.google.com/v1beta1 SQLInstance:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True UpToDate]}}
  - {want: InProgress, says: UpdateFailed, status: {conditions: [Ready=False UpdateFailed]}}
core.cnrm.cloud.google.com/v1alpha1 ServiceMapping:
  - {want: Current}
