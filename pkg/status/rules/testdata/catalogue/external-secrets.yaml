generators.external-secrets.io/v1alpha1 Password:
  - {want: Current}
external-secrets.io/v1 SecretStore:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True Valid]}}
external-secrets.io/v1 ExternalSecret:
  - {want: Current, spec: {}, status: {syncedResourceVersion: 2-abc, conditions: [Ready=True]}}
  - {want: InProgress, says: generation 1 of 2, spec: {}, status: {syncedResourceVersion: 1-abc, conditions: [Ready=True]}}
  - {want: InProgress, says: no such key, spec: {}, status: {syncedResourceVersion: 1-abc, conditions: [Ready=False SecretSyncedError no such key]}}
  - {want: Current, spec: {refreshInterval: "0"}, status: {syncedResourceVersion: 1-abc, conditions: [Ready=True]}}
  - {want: Current, spec: {refreshPolicy: CreatedOnce}, status: {syncedResourceVersion: 1-abc, conditions: [Ready=True]}}
  - {want: InProgress, says: SecretMissing, spec: {}, status: {syncedResourceVersion: 2-abc, conditions: [Ready=True SecretMissing]}}
external-secrets.io/v1alpha1 PushSecret:
  - {want: Current, status: {syncedResourceVersion: 2-abc, conditions: [Ready=True Synced]}}
  - {want: InProgress, says: generation 1 of 2, status: {syncedResourceVersion: 1-abc, conditions: [Ready=True Synced]}}
external-secrets.io/v1 ClusterExternalSecret:
  - {want: Current, status: {conditions: [NotReady=True, Ready=True]}}
  - {want: InProgress, status: {conditions: [Ready=True, PartiallyReady=True]}}
