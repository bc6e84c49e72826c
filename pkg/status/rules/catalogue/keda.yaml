- apiVersion: keda.sh/v1alpha1
  kinds: [TriggerAuthentication, ClusterTriggerAuthentication]
  noStatus: true

# Only an annotation pauses scaling, so Paused is what was asked for. Fallback means that a trigger keeps failing.
- apiVersion: keda.sh/v1alpha1
  kinds: [ScaledObject, ScaledJob]
  current: |-
    (status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
     status.conditions.exists(c, c.type == 'Paused' && c.status == 'True')) &&
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'False') &&
    !status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True')
