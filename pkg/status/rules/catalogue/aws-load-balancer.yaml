- apiVersion: elbv2.k8s.aws/v1beta1
  kind: IngressClassParams
  noStatus: true

# The controller writes the generation once it has registered the targets.
- apiVersion: elbv2.k8s.aws/v1beta1
  kind: TargetGroupBinding
  current: |-
    has(status.observedGeneration) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False')
