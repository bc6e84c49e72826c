- apiVersion: linkerd.io/v1alpha2
  kind: ServiceProfile
  noStatus: true
- apiVersion: policy.linkerd.io/v1beta1
  kinds: [Server, ServerAuthorization, AuthorizationPolicy, MeshTLSAuthentication, NetworkAuthentication]
  noStatus: true
