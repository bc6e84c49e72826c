minio.min.io/v2 Tenant:
  - {want: Current, status: {currentState: Initialized, healthStatus: green}}
  - {want: InProgress, says: red, status: {currentState: Initialized, healthStatus: red}}
  - {want: InProgress, status: {currentState: Provisioning MinIO Statefulset}}
