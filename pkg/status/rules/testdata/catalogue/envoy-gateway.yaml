gateway.envoyproxy.io/v1alpha1 EnvoyProxy:
  - {want: Current}
