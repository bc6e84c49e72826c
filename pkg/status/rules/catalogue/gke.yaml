- apiVersion: cloud.google.com/v1
  kind: BackendConfig
  noStatus: true
- apiVersion: networking.gke.io/v1beta1
  kind: FrontendConfig
  noStatus: true
