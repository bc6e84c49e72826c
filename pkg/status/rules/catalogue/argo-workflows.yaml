- apiVersion: argoproj.io/v1alpha1
  kinds: [WorkflowTemplate, ClusterWorkflowTemplate, WorkflowEventBinding]
  checked: v4.1.2
  noStatus: true

# The phase Stopped is the end that its stopStrategy asks for.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  checked: v4.1.2
  noStatus: true
  current: |-
    !status.?conditions.orValue([]).exists(c, c.type in ['SpecError', 'SubmissionError'] && c.status == 'True')

# A Workflow has no status subresource, so with no rule a new one would pass.
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  checked: v4.1.2
  failed: status.phase in ['Failed', 'Error']
  current: status.phase == 'Succeeded'
