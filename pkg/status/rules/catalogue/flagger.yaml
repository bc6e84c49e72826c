- apiVersion: flagger.app/v1beta1
  kinds: [MetricTemplate, AlertProvider]
  checked: v1.44.0
  noStatus: true

# A Canary does not tell which revision of its target the phase is for.
- apiVersion: flagger.app/v1beta1
  kind: Canary
  checked: v1.44.0
  failed: status.phase == 'Failed'
  current: status.phase in ['Initialized', 'Succeeded']
