# ExternalDNS writes only the generation that it has read.
- apiVersion: externaldns.k8s.io/v1alpha1
  kind: DNSEndpoint
  checked: v0.22.0
  current: has(status.observedGeneration)
