- apiVersion: argoproj.io/v1alpha1
  kinds: [WorkflowTemplate, ClusterWorkflowTemplate, WorkflowEventBinding, CronWorkflow]
  noStatus: true

# A Workflow has no status subresource, so with no rule a new one would pass.
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  failed: status.phase in ['Failed', 'Error']
  current: status.phase == 'Succeeded'
