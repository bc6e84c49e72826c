# The controller retries a few times, and the status does not tell when it has given up.
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  checked: v0.36.6
  retrying: status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
