# Only some releases of the controller write a status to these.
- apiVersion: configuration.konghq.com/v1
  kinds: [KongPlugin, KongClusterPlugin, KongIngress, KongUpstreamPolicy, IngressClassParameters]
  noStatus: true
