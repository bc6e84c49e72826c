elbv2.k8s.aws/v1beta1 IngressClassParams:
  - {want: Current}
elbv2.k8s.aws/v1beta1 TargetGroupBinding:
  - {want: InProgress}
  - {want: Current, status: {observedGeneration: 2}}
