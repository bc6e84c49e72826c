# Older releases write no conditions, only the time of the last sync and the error.
- apiVersion: grafana.integreatly.org/v1beta1
  kinds: [GrafanaDashboard, GrafanaDatasource, GrafanaFolder]
  current: |-
    !status.?NoMatchingInstances.orValue(false) && status.?lastMessage.orValue('') == '' &&
    (has(status.conditions)
      ? status.conditions.exists(c, c.type.endsWith('Synchronized') && c.status == 'True' &&
          !(has(c.observedGeneration) && c.observedGeneration < metadata.?generation.orValue(0))) &&
        !status.conditions.exists(c, c.type in ['InvalidSpec', 'NoMatchingInstance', 'NoMatchingFolder'] && c.status == 'True')
      : has(status.lastResync) && has(status.hash))
  message: |-
    has(status.conditions) || status.?lastMessage.orValue('') != '' ? '' :
      status.?NoMatchingInstances.orValue(false) ? 'no Grafana instance matches' : 'synced at ' + status.lastResync

# Each stage of a reconciliation reports success in turn.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  current: status.stage == 'complete' && status.stageStatus == 'success'
