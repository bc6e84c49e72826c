autoscaling.k8s.io/v1 VerticalPodAutoscaler:
  - {want: Current}
  - {want: Current, status: {conditions: [RecommendationProvided=False, NoPodsMatched=True]}}
  - {want: InProgress, status: {conditions: [ConfigUnsupported=True]}}
