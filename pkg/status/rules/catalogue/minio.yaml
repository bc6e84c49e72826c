# Initialized is a tenant's last state.
- apiVersion: minio.min.io/v2
  kind: Tenant
  checked: v7.1.1
  current: status.currentState == 'Initialized' && status.?healthStatus.orValue('green') in ['green', '']
  message: status.currentState + status.?healthStatus.optMap(health, '; health is ' + health).orValue('')
