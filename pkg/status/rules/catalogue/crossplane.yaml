- apiVersion: apiextensions.crossplane.io/v1
  kinds: [Composition, CompositionRevision, EnvironmentConfig]
  checked: v2.3.4
  noStatus: true
- apiVersion: pkg.crossplane.io/v1beta1
  kinds: [DeploymentRuntimeConfig, ControllerConfig, ImageConfig, Lock]
  checked: v2.3.4
  noStatus: true
- apiVersion: "*.crossplane.io/v1"
  kinds: &providerConfigs [ProviderConfig, ClusterProviderConfig, ProviderConfigUsage, StoreConfig]
  checked: v2.3.4
  noStatus: true
- apiVersion: "*.upbound.io/v1"
  kinds: *providerConfigs
  checked: v2.3.4
  noStatus: true

# Installed comes before Healthy is there at all.
- apiVersion: pkg.crossplane.io/v1
  kinds: [Provider, Configuration, Function]
  checked: v2.3.4
  current: |-
    status.conditions.exists(c, c.type == 'Installed' && c.status == 'True') &&
    status.conditions.exists(c, c.type == 'Healthy' && c.status == 'True') &&
    status.?currentIdentifier.orValue(spec['package']) == spec['package']
  message: |-
    status.currentIdentifier == spec['package'] ? '' : 'the package is still ' + status.currentIdentifier

- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  checked: v2.3.4
  current: |-
    status.conditions.exists(c, c.type == 'Established' && c.status == 'True') &&
    (!has(spec.claimNames) || status.conditions.exists(c, c.type == 'Offered' && c.status == 'True'))

# A managed resource can be Synced before it has a Ready condition, and stays
# Ready while a change is under way or has been refused.
- apiVersion: "*.crossplane.io/v1"
  checked: v2.3.4
  inProgress: &managed |-
    has(spec.forProvider) &&
    (!status.conditions.exists(c, c.type == 'Ready') ||
     status.conditions.exists(c, c.type in ['AsyncOperation', 'LastAsyncOperation'] && c.status == 'False'))
- apiVersion: "*.upbound.io/v1"
  checked: v2.3.4
  inProgress: *managed
