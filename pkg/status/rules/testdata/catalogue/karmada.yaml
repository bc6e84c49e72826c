policy.karmada.io/v1alpha1 PropagationPolicy:
  - {want: Current}
work.karmada.io/v1alpha2 ResourceBinding:
  - {want: Current, status: {conditions: [FullyApplied=True], aggregatedStatus: [{clusterName: east, applied: true, health: Unknown}]}}
  - {want: InProgress, says: not applied to east, status: {conditions: [FullyApplied=True], aggregatedStatus: [{clusterName: east}]}}
  - {want: InProgress, says: Unhealthy, status: {conditions: [FullyApplied=True], aggregatedStatus: [{clusterName: east, applied: true, health: Unhealthy}]}}
