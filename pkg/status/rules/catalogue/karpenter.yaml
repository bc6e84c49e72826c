- apiVersion: karpenter.sh/v1alpha5
  kind: Provisioner
  noStatus: true
- apiVersion: karpenter.k8s.aws/v1alpha1
  kind: AWSNodeTemplate
  noStatus: true

# A NodePool is Ready even when its nodes cannot join, or a static one has too few. In v1beta1 it had no conditions.
- apiVersion: karpenter.sh/v1
  kind: NodePool
  checked: v1.14.1
  current: |-
    apiVersion == 'karpenter.sh/v1beta1' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'NodeRegistrationHealthy' && c.status == 'False') &&
    (!spec.?replicas.hasValue() || status.?nodes.orValue(0) == spec.replicas)

- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  checked: v1.14.1
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
