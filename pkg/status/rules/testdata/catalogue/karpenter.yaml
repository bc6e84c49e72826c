karpenter.sh/v1alpha5 Provisioner:
  - {want: Current}
karpenter.k8s.aws/v1alpha1 AWSNodeTemplate:
  - {want: Current}
karpenter.sh/v1beta1 NodePool:
  - {want: Current}
karpenter.sh/v1 NodePool:
  - {want: Current, spec: {}, status: {conditions: [Ready=True, NodeRegistrationHealthy=Unknown]}}
  - {want: InProgress, says: NodeRegistrationHealthy, status: {conditions: [Ready=True, NodeRegistrationHealthy=False]}}
  - {want: InProgress, says: nodes is 1, spec: {replicas: 3}, status: {nodes: 1, conditions: [Ready=True]}}
  - {want: Current, spec: {replicas: 3}, status: {nodes: 3, conditions: [Ready=True]}}
karpenter.sh/v1 NodeClaim:
  - {want: InProgress, status: {conditions: [Launched=True, Registered=True]}}
  - {want: Current, status: {conditions: [Ready=True, Drifted=True]}}
