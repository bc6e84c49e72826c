# As with a HorizontalPodAutoscaler, a recommendation comes minutes after the pods, or never.
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  checked: 1.7.1
  noStatus: true
  current: |-
    !status.?conditions.orValue([]).exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
