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
    - CiliumLoadBalancerIPPool
    - CiliumLocalRedirectPolicy
    - CiliumNodeConfig
    - CiliumBGPAdvertisement
    - CiliumBGPClusterConfig
    - CiliumBGPPeerConfig
    - CiliumBGPPeeringPolicy
  noStatus: true
