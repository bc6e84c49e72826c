# An application may be a stream that never ends, so one that runs is ready. To
# wait for its end, use --for=jsonpath={.status.applicationState.state}=COMPLETED.
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  checked: v2.5.2
  failed: status.applicationState.state == 'FAILED'
  current: |-
    status.applicationState.state == 'COMPLETED' ||
    status.applicationState.state == 'SUSPENDED' && spec.?suspend.orValue(false) ||
    status.applicationState.state == 'RUNNING' &&
    status.?executorState.orValue({}).filter(pod, status.executorState[pod] == 'RUNNING').size() >=
      (spec.?dynamicAllocation.?enabled.orValue(false) ||
       spec.?sparkConf.orValue({}).exists(key, key.endsWith('dynamicAllocation.enabled') && spec.sparkConf[key] == 'true')
        ? int(spec.?dynamicAllocation.?minExecutors.or(spec.?sparkConf[?'spark.dynamicAllocation.minExecutors']).orValue(0))
        : spec.?executor.?instances.orValue(0))
  message: |-
    status.applicationState.state != 'RUNNING' ? '' : 'RUNNING with %d executors'.format([
      status.?executorState.orValue({}).filter(pod, status.executorState[pod] == 'RUNNING').size()])

- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: ScheduledSparkApplication
  checked: v2.5.2
  failed: status.scheduleState == 'FailedValidation'
  current: status.scheduleState == 'Scheduled'
