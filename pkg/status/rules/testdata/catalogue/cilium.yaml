cilium.io/v2 CiliumNetworkPolicy:
  - {want: Current}
  - {want: InProgress, status: {conditions: [Valid=False]}}
cilium.io/v2 CiliumBGPClusterConfig:
  - {want: InProgress, status: {conditions: [cilium.io/ConflictingClusterConfig=True @2]}}
cilium.io/v2 CiliumLoadBalancerIPPool:
  - {want: Current, status: {conditions: [cilium.io/PoolConflict=False @2, cilium.io/IPsAvailable=Unknown @2 254]}}
  - {want: InProgress, says: overlaps, status: {conditions: [cilium.io/PoolConflict=True @2 overlaps]}}
