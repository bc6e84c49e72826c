# Gateways, classes, routes and policies are read by convention.
- apiVersion: gateway.networking.k8s.io/v1beta1
  kind: ReferenceGrant
  noStatus: true
