- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClass
  checked: v1.6.0
  noStatus: true
