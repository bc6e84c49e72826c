kyverno.io/v2 PolicyException:
  - {want: Current}
kyverno.io/v1 ClusterPolicy:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True]}}
policies.kyverno.io/v1 DeletingPolicy:
  - {want: Current}
policies.kyverno.io/v1 ValidatingPolicy:
  - {want: Current, status: {conditionStatus: {ready: true, conditions: [WebhookConfigured=True]}}}
  - {want: InProgress, says: no rights, status: {conditionStatus: {ready: false, conditions: [WebhookConfigured=True, RBACPermissionsGranted=False no rights]}}}
