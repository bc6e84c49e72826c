# Older releases write no conditions, only the time of the last sync and the error.
- apiVersion: grafana.integreatly.org/v1beta1
  kinds:
    - GrafanaAlertRuleGroup
    - GrafanaContactPoint
    - GrafanaDashboard
    - GrafanaDatasource
    - GrafanaFolder
    - GrafanaLibraryPanel
    - GrafanaManifest
    - GrafanaMuteTiming
    - GrafanaNotificationPolicy
    - GrafanaNotificationTemplate
    - GrafanaServiceAccount
  checked: v5.24.0
  current: |-
    !status.?NoMatchingInstances.orValue(false) && status.?lastMessage.orValue('') == '' &&
    (has(status.conditions)
      ? status.conditions.exists(c, c.type.endsWith('Synchronized') && c.status == 'True' &&
          !(has(c.observedGeneration) && c.observedGeneration < metadata.?generation.orValue(0))) &&
        !status.conditions.exists(c, c.status == 'True' &&
          c.type in ['InvalidSpec', 'NoMatchingInstance', 'NoMatchingFolder', 'NotificationPolicyLoopDetected'])
      : has(status.lastResync) && has(status.hash))
  message: |-
    has(status.conditions) || status.?lastMessage.orValue('') != '' ? '' :
      status.?NoMatchingInstances.orValue(false) ? 'no Grafana instance matches' : 'synced at ' + status.lastResync

# Each stage of a reconciliation reports success in turn. Only the condition, in newer releases, has a generation.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  checked: v5.24.0
  current: |-
    status.stage == 'complete' && status.stageStatus == 'success' &&
    (!has(status.conditions) || status.conditions.exists(c, c.type == 'GrafanaReady' && c.status == 'True'))
