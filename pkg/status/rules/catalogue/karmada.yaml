- apiVersion: policy.karmada.io/v1alpha1
  kinds: [PropagationPolicy, ClusterPropagationPolicy, OverridePolicy, ClusterOverridePolicy]
  noStatus: true

# Health is Unknown for a kind that Karmada cannot interpret.
- apiVersion: work.karmada.io/v1alpha2
  kinds: [ResourceBinding, ClusterResourceBinding]
  current: |-
    status.conditions.exists(c, c.type == 'FullyApplied' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Scheduled' && c.status == 'False') &&
    status.aggregatedStatus.all(s, s.?applied.orValue(false) && s.?health.orValue('') != 'Unhealthy')
  message: |-
    status.aggregatedStatus.filter(s, !s.?applied.orValue(false)).map(s, 'not applied to ' + s.clusterName).join(', ')
