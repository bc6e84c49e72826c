- apiVersion: linkerd.io/v1alpha2
  kind: ServiceProfile
  checked: edge-26.8.3
  noStatus: true
- apiVersion: policy.linkerd.io/v1beta1
  kinds: [Server, ServerAuthorization, AuthorizationPolicy, MeshTLSAuthentication, NetworkAuthentication]
  checked: edge-26.8.3
  noStatus: true
