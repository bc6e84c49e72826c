- apiVersion: kueue.x-k8s.io/v1beta1
  kinds: [ResourceFlavor, WorkloadPriorityClass, Topology, ProvisioningRequestConfig]
  noStatus: true
