- apiVersion: tekton.dev/v1
  kinds: [Task, ClusterTask, Pipeline, StepAction]
  checked: v1.15.0
  noStatus: true
- apiVersion: triggers.tekton.dev/v1beta1
  kinds: [Trigger, TriggerBinding, ClusterTriggerBinding, TriggerTemplate, Interceptor, ClusterInterceptor]
  noStatus: true

- apiVersion: tekton.dev/v1
  kinds: [PipelineRun, TaskRun, CustomRun]
  checked: v1.15.0
  failed: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
