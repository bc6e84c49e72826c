bitnami.com/v1alpha1 SealedSecret:
  - {want: InProgress}
  - {want: Current, status: {observedGeneration: 2, conditions: [Synced=True]}}
  - {want: Retrying, says: no key, status: {observedGeneration: 2, conditions: [Synced=False no key]}}
  - {want: InProgress, status: {observedGeneration: 1, conditions: [Synced=False no key]}}
