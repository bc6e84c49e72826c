- apiVersion: kyverno.io/v2
  kinds: [PolicyException, CleanupPolicy, ClusterCleanupPolicy]
  checked: v1.19.0
  noStatus: true
- apiVersion: kyverno.io/v1
  kinds: [Policy, ClusterPolicy]
  checked: v1.19.0
  noStatus: false

- apiVersion: policies.kyverno.io/v1
  kinds: [PolicyException, DeletingPolicy, NamespacedDeletingPolicy]
  checked: v1.19.0
  noStatus: true
- apiVersion: policies.kyverno.io/v1
  kinds:
    - GeneratingPolicy
    - ImageValidatingPolicy
    - MutatingPolicy
    - ValidatingPolicy
    - NamespacedGeneratingPolicy
    - NamespacedImageValidatingPolicy
    - NamespacedMutatingPolicy
    - NamespacedValidatingPolicy
  checked: v1.19.0
  current: status.conditionStatus.ready
  message: |-
    status.conditionStatus.conditions.filter(c, c.status != 'True').map(c, c.type + '=False: ' + c.message).join('; ')
