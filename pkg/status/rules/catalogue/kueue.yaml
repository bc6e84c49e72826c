- apiVersion: kueue.x-k8s.io/v1beta1
  kinds: [ResourceFlavor, WorkloadPriorityClass, Topology, ProvisioningRequestConfig]
  checked: v0.19.2
  noStatus: true
