cilium.io/v2 CiliumNetworkPolicy:
  - {want: Current}
  - {want: InProgress, status: {conditions: [Valid=False]}}
