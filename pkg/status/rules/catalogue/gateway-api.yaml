# Gateways, classes, routes and policies are read by convention.
- apiVersion: gateway.networking.k8s.io/v1beta1
  kind: ReferenceGrant
  checked: v1.6.1
  noStatus: true
