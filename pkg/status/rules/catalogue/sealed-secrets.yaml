# The controller gives up after a few quick retries, until the object changes.
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  failed: status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
