policy.open-cluster-management.io/v1beta1 OperatorPolicy:
  - {want: Current, status: {conditions: [Compliant=True]}}
  - {want: InProgress, status: {conditions: [SubscriptionCompliant=True]}}
policy.open-cluster-management.io/v1 PlacementBinding:
  - {want: Current}
