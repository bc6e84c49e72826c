# An analysis that is Completed may have missed its objectives.
- apiVersion: metrics.keptn.sh/v1
  kind: Analysis
  failed: status.state == 'Completed' && !status.?pass.orValue(false) && !status.?warning.orValue(false)
  current: status.state == 'Completed'
  message: |-
    status.state != 'Completed' ? '' : status.?pass.orValue(false) ? 'passed' :
      status.?warning.orValue(false) ? 'passed with a warning' : 'the objectives were not met'

- apiVersion: metrics.keptn.sh/v1
  kind: KeptnMetric
  current: status.value != '' && status.?errMsg.orValue('') == ''
