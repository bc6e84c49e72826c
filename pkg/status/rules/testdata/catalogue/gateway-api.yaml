gateway.networking.k8s.io/v1beta1 ReferenceGrant:
  - {want: Current}
