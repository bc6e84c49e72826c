crd.projectcalico.org/v1 IPPool:
  - {want: Current}
projectcalico.org/v3 GlobalNetworkPolicy:
  - {want: Current}
