tekton.dev/v1 Pipeline:
  - {want: Current}
triggers.tekton.dev/v1beta1 TriggerBinding:
  - {want: Current}
tekton.dev/v1 PipelineRun:
  - {want: InProgress, status: {conditions: [Succeeded=Unknown Running]}}
  - {want: Current, status: {conditions: [Succeeded=True]}}
  - {want: Failed, says: PipelineRunTimeout, status: {conditions: [Succeeded=False PipelineRunTimeout]}}
