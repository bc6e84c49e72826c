karpenter.sh/v1alpha5 Provisioner:
  - {want: Current}
karpenter.k8s.aws/v1alpha1 AWSNodeTemplate:
  - {want: Current}
karpenter.sh/v1beta1 NodePool:
  - {want: Current}
karpenter.sh/v1 NodePool:
  - {want: Current, status: {conditions: [Ready=True, NodeRegistrationHealthy=Unknown]}}
  - {want: InProgress, says: NodeRegistrationHealthy, status: {conditions: [Ready=True, NodeRegistrationHealthy=False]}}
karpenter.sh/v1 NodeClaim:
  - {want: InProgress, status: {conditions: [Launched=True, Registered=True]}}
  - {want: Current, status: {conditions: [Ready=True, Drifted=True]}}
