# Every resource gets a Ready condition, so none may be assumed.
- apiVersion: "*.cnrm.cloud.google.com/v1beta1"
  noStatus: false

- apiVersion: core.cnrm.cloud.google.com/v1alpha1
  kind: ServiceMapping
  noStatus: true
