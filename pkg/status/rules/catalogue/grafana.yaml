# Before 5.16 a datasource had no conditions, only the time of its last sync and the error.
- apiVersion: grafana.integreatly.org/v1beta1
  kinds: [GrafanaDashboard, GrafanaDatasource, GrafanaFolder]
  current: >-
    !status.?NoMatchingInstances.orValue(false) && status.?lastMessage.orValue('') == '' &&
    (has(status.conditions)
      ? status.conditions.exists(c, c.type.endsWith('Synchronized') && c.status == 'True' &&
          c.?observedGeneration.orValue(metadata.generation) == metadata.generation) &&
        !status.conditions.exists(c, c.type in ['InvalidSpec', 'NoMatchingInstance', 'NoMatchingFolder'] && c.status == 'True')
      : has(status.lastResync) && has(status.hash))

# Each stage of a reconciliation reports success in turn.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  current: status.stage == 'complete' && status.stageStatus == 'success'
