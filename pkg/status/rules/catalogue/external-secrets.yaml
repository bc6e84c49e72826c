- apiVersion: generators.external-secrets.io/v1alpha1
  checked: v2.9.0
  noStatus: true

- apiVersion: external-secrets.io/v1
  kinds: [SecretStore, ClusterSecretStore]
  checked: v2.9.0
  noStatus: false

# There is no observedGeneration, but syncedResourceVersion starts with the
# generation that was synced. A secret that is synced only once keeps its first.
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  checked: v2.9.0
  checksGeneration: true
  stale: |-
    has(status.syncedResourceVersion) && has(metadata.generation) &&
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.syncedResourceVersion.startsWith(string(metadata.generation) + '-') &&
    spec.?refreshPolicy.orValue('') != 'CreatedOnce' && !spec.?target.?immutable.orValue(false) &&
    (spec.?refreshPolicy.orValue('') == 'OnChange' || duration(spec.?refreshInterval.orValue('1h')) > duration('0s'))
  message: &syncedAt |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.syncedResourceVersion.startsWith(string(metadata.generation) + '-')
      ? 'synced at generation ' + status.syncedResourceVersion.split('-')[0] + ' of ' + string(metadata.generation) : ''

- apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  checked: v2.9.0
  checksGeneration: true
  stale: |-
    has(status.syncedResourceVersion) && has(metadata.generation) &&
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.syncedResourceVersion.startsWith(string(metadata.generation) + '-')
  message: *syncedAt

# In older releases the conditions are a history, with the present last.
- apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  checked: v2.9.0
  current: status.conditions.last().optMap(c, c.type == 'Ready' && c.status == 'True').orValue(false)
