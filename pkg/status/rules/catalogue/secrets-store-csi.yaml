- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClass
  noStatus: true
