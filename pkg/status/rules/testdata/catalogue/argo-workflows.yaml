argoproj.io/v1alpha1 WorkflowTemplate:
  - {want: Current}
argoproj.io/v1alpha1 CronWorkflow:
  - {want: Current}
  - {want: Current, status: {phase: Stopped}}
  - {want: InProgress, says: bad schedule, status: {conditions: [SpecError=True bad schedule]}}
argoproj.io/v1alpha1 Workflow:
  - {want: InProgress}
  - {want: InProgress, status: {phase: Running}}
  - {want: Current, status: {phase: Succeeded}}
  - {want: Failed, says: child failed, status: {phase: Failed, message: child failed}}
