- apiVersion: gateway.envoyproxy.io/v1alpha1
  kinds: [EnvoyProxy, HTTPRouteFilter]
  checked: v1.9.0
  noStatus: true
