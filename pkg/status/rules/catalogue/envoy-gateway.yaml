- apiVersion: gateway.envoyproxy.io/v1alpha1
  kinds: [EnvoyProxy, HTTPRouteFilter]
  noStatus: true
