- apiVersion: karpenter.sh/v1alpha5
  kind: Provisioner
  noStatus: true
- apiVersion: karpenter.k8s.aws/v1alpha1
  kind: AWSNodeTemplate
  noStatus: true

# A NodePool is Ready even when its nodes cannot join. In v1beta1 it had no conditions.
- apiVersion: karpenter.sh/v1
  kind: NodePool
  current: |-
    apiVersion == 'karpenter.sh/v1beta1' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'NodeRegistrationHealthy' && c.status == 'False')

- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
