- apiVersion: keda.sh/v1alpha1
  kinds: [TriggerAuthentication, ClusterTriggerAuthentication]
  checked: v2.20.2
  noStatus: true

# Only an annotation pauses scaling, so Paused is what was asked for. Fallback means that a trigger keeps failing.
- apiVersion: keda.sh/v1alpha1
  kinds: [ScaledObject, ScaledJob]
  checked: v2.20.2
  current: |-
    (status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
     status.conditions.exists(c, c.type == 'Paused' && c.status == 'True')) &&
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'False') &&
    !status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True')
