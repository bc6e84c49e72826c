kubeflow.org/v1 PyTorchJob:
  - {want: InProgress, status: {conditions: [Created=True, Running=True]}}
  - {want: Current, status: {conditions: [Created=True, Running=False, Succeeded=True]}}
  - {want: Failed, status: {conditions: [Created=True, Failed=True]}}
