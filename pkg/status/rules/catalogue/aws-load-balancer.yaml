- apiVersion: elbv2.k8s.aws/v1beta1
  kind: IngressClassParams
  checked: v3.5.0
  noStatus: true

# The controller writes the generation once it has registered the targets.
- apiVersion: elbv2.k8s.aws/v1beta1
  kind: TargetGroupBinding
  checked: v3.5.0
  current: |-
    has(status.observedGeneration) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False')
