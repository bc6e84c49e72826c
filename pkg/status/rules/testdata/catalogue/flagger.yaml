flagger.app/v1beta1 MetricTemplate:
  - {want: Current}
flagger.app/v1beta1 Canary:
  - {want: Current, status: {phase: Initialized}}
  - {want: InProgress, status: {phase: WaitingPromotion}}
  - {want: Failed, status: {phase: Failed}}
