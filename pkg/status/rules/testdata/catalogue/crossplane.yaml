apiextensions.crossplane.io/v1 Composition:
  - {want: Current}
pkg.crossplane.io/v1beta1 DeploymentRuntimeConfig:
  - {want: Current}
helm.crossplane.io/v1beta1 ProviderConfig:
  - {want: Current, status: {users: 3}}
aws.m.upbound.io/v1beta1 ClusterProviderConfig:
  - {want: Current}
pkg.crossplane.io/v1 Provider:
  - {want: InProgress, spec: {package: p2}, status: {conditions: [Installed=True]}}
  - {want: Current, spec: {package: p2}, status: {currentIdentifier: p2, conditions: [Installed=True, Healthy=True]}}
  - {want: InProgress, says: still p1, spec: {package: p2}, status: {currentIdentifier: p1, conditions: [Installed=True, Healthy=True]}}
apiextensions.crossplane.io/v1 CompositeResourceDefinition:
  - {want: Current, spec: {}, status: {conditions: [Established=True]}}
  - {want: InProgress, spec: {claimNames: {}}, status: {conditions: [Established=True]}}
kubernetes.crossplane.io/v1alpha2 Object:
  - {want: InProgress, spec: {forProvider: {}}, status: {conditions: [Synced=True]}}
  - {want: Current, spec: {forProvider: {}}, status: {conditions: [Synced=True, Ready=True]}}
s3.aws.upbound.io/v1beta1 Bucket:
  - {want: Current, spec: {forProvider: {}}, status: {conditions: [Synced=True, Ready=True, LastAsyncOperation=True]}}
  - {want: InProgress, says: Synced=False, spec: {forProvider: {}}, status: {conditions: [Synced=False, Ready=True]}}
  - {want: InProgress, says: LastAsyncOperation, spec: {forProvider: {}}, status: {conditions: [Synced=True, Ready=True, LastAsyncOperation=False ApplyFailure]}}
