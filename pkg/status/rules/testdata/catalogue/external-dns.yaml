externaldns.k8s.io/v1alpha1 DNSEndpoint:
  - {want: Current, status: {observedGeneration: 2}}
  - {want: InProgress, status: {observedGeneration: 1}}
