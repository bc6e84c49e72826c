secrets-store.csi.x-k8s.io/v1 SecretProviderClass:
  - {want: Current}
