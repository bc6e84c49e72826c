cloud.google.com/v1 BackendConfig:
  - {want: Current}
networking.gke.io/v1beta1 FrontendConfig:
  - {want: Current}
