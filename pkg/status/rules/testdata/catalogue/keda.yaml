keda.sh/v1alpha1 TriggerAuthentication:
  - {want: Current}
keda.sh/v1alpha1 ScaledObject:
  - {want: Current, status: {conditions: [Ready=True, Active=False, Fallback=False, Paused=Unknown]}}
  - {want: Current, status: {conditions: [Ready=Unknown, Paused=True]}}
  - {want: InProgress, says: no target, status: {conditions: [Ready=False ScaledObjectCheckFailed no target]}}
  - {want: InProgress, says: Fallback, status: {conditions: [Ready=True, Fallback=True FallbackExists]}}
