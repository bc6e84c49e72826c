# The health checks report after the operation has succeeded.
- apiVersion: core.gardener.cloud/v1beta1
  kind: Shoot
  failed: status.lastOperation.state == 'Failed'
  current: |-
    status.lastOperation.state == 'Succeeded' &&
    size(status.conditions) > 0 && status.conditions.all(c, c.status == 'True')
