# status.compliant may be from before the summary condition is written.
- apiVersion: policy.open-cluster-management.io/v1beta1
  kind: OperatorPolicy
  current: status.conditions.exists(c, c.type == 'Compliant' && c.status == 'True')

- apiVersion: policy.open-cluster-management.io/v1
  kind: PlacementBinding
  noStatus: true
