- apiVersion: generators.external-secrets.io/v1alpha1
  noStatus: true

- apiVersion: external-secrets.io/v1
  kinds: [SecretStore, ClusterSecretStore, PushSecret]
  noStatus: false

# There is no observedGeneration, but syncedResourceVersion starts with the
# generation that was synced. A secret that is synced only once keeps its first.
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  inProgress: |-
    has(status.syncedResourceVersion) && has(metadata.generation) &&
    !status.syncedResourceVersion.startsWith(string(metadata.generation) + '-') &&
    spec.?refreshPolicy.orValue('') != 'CreatedOnce' && !spec.?target.?immutable.orValue(false) &&
    (spec.?refreshPolicy.orValue('') == 'OnChange' || duration(spec.?refreshInterval.orValue('1h')) > duration('0s'))
  message: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
      ? 'synced at generation ' + status.syncedResourceVersion.split('-')[0] + ' of ' + string(metadata.generation) : ''

# The conditions are a history, with the present last.
- apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  current: status.conditions.last().optMap(c, c.type == 'Ready' && c.status == 'True').orValue(false)
