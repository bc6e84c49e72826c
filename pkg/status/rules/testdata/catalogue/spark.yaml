sparkoperator.k8s.io/v1beta2 SparkApplication:
  - {want: Current, spec: {suspend: true}, status: {applicationState: {state: SUSPENDED}}}
  - {want: InProgress, spec: {}, status: {applicationState: {state: SUSPENDED}}}
  - {want: Current, spec: {}, status: {applicationState: {state: COMPLETED}}}
  - {want: Current, spec: {executor: {instances: 1}}, status: &running {applicationState: {state: RUNNING}, executorState: {a: RUNNING, b: PENDING}}}
  - {want: InProgress, says: "1 executors", spec: {executor: {instances: 2}}, status: *running}
  - {want: Current, spec: {executor: {instances: 2}, dynamicAllocation: {enabled: true}}, status: *running}
  - {want: InProgress, spec: {sparkConf: {spark.dynamicAllocation.enabled: "true", spark.dynamicAllocation.minExecutors: "2"}}, status: *running}
  - {want: InProgress, spec: {}, status: {applicationState: {state: SUBMISSION_FAILED}}}
  - {want: Failed, says: out of memory, spec: {}, status: {applicationState: {state: FAILED, errorMessage: out of memory}}}
sparkoperator.k8s.io/v1beta2 ScheduledSparkApplication:
  - {want: InProgress}
  - {want: Current, status: {scheduleState: Scheduled}}
  - {want: Failed, status: {scheduleState: FailedValidation}}
