# Policies get a status only in some releases, and the rest is configuration.
- apiVersion: cilium.io/v2
  kinds:
    - CiliumNetworkPolicy
    - CiliumClusterwideNetworkPolicy
    - CiliumCIDRGroup
    - CiliumEgressGatewayPolicy
    - CiliumEnvoyConfig
    - CiliumClusterwideEnvoyConfig
    - CiliumL2AnnouncementPolicy
    - CiliumLocalRedirectPolicy
    - CiliumNodeConfig
    - CiliumBGPAdvertisement
    - CiliumBGPClusterConfig
    - CiliumBGPPeerConfig
    - CiliumBGPPeeringPolicy
  noStatus: true

# The pool's other conditions, such as IPsAvailable, hold counts and are always Unknown.
- apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  noStatus: true
  current: |-
    !status.?conditions.orValue([]).exists(c, c.type == 'cilium.io/PoolConflict' && c.status == 'True')
