- apiVersion: kyverno.io/v2
  kinds: [PolicyException, CleanupPolicy, ClusterCleanupPolicy]
  noStatus: true
- apiVersion: kyverno.io/v1
  kinds: [Policy, ClusterPolicy]
  noStatus: false
