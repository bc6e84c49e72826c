# Ready tells only that the controller ran. What it promotes or checks is in the rest of the status.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.proposed.dry.sha == status.active.dry.sha
  message: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False') ? '' :
      'active commit %s, proposed %s'.format([status.?active.?dry.?sha.orValue('unknown'), status.?proposed.?dry.?sha.orValue('unknown')])

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: PromotionStrategy
  current: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    size(status.environments) > 0 && status.environments.all(e,
      e.active.dry.sha == e.proposed.dry.sha && e.proposed.dry.sha == status.environments[0].proposed.dry.sha)
  message: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False') ? '' :
      status.environments.map(e, e.branch + ' is at ' + e.?active.?dry.?sha.orValue('no commit')).join(', ')

- apiVersion: promoter.argoproj.io/v1alpha1
  kinds: [GitCommitStatus, TimedCommitStatus, WebRequestCommitStatus]
  inProgress: status.?environments.orValue([]).exists(e, e.phase != 'success')
  message: |-
    status.environments.filter(e, e.phase != 'success').map(e, e.branch + ' is ' + e.phase).join(', ')

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ArgoCDCommitStatus
  inProgress: size(status.?applicationsSelected.orValue([])) == 0
  message: |-
    size(status.?applicationsSelected.orValue([])) == 0 &&
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ? 'it selects no application' : ''
