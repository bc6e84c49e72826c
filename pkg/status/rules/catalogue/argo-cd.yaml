- apiVersion: argoproj.io/v1alpha1
  kind: AppProject
  checked: v3.6.0-dev
  noStatus: true

# An Application has no observedGeneration. Its status is about the spec in
# status.sync.comparedTo, which Argo CD writes without empty and default values,
# so the two are compared field by field. A failed sync is a failure only if it
# was of what is wanted now; degraded health may heal. Health is from before a
# sync until the refresh that follows it, which a dry run does not get.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  checked: v3.6.0-dev
  stale: |-
    ['server', 'name', 'namespace'].exists(key,
      !(spec.destination[?key].orValue('') in ['', status.sync.comparedTo.destination[?key].orValue('')])) ||
    !has(spec.sourceHydrator) && [[spec, status.sync.comparedTo].map(side,
      (size(side.?sources.orValue([])) > 0 ? side.sources : [side.source]).map(s, [
        ['repoURL', 'targetRevision', 'path', 'chart'].map(key, s[?key].orValue('')),
        s.?helm.?values.orValue(''),
        s.?helm.?valuesObject.orValue({}),
        s.?helm.?valueFiles.orValue([]),
        s.?helm.?parameters.orValue([]).map(p, [p.?name.orValue(''), p.?value.orValue('')]),
        s.?kustomize.?images.orValue([]),
        s.?kustomize.?components.orValue([]),
        s.?kustomize.?patches.orValue([]).map(p, p.?patch.orValue('')),
        ['namePrefix', 'nameSuffix', 'namespace'].map(key, s.?kustomize[?key].orValue('')),
        ['commonLabels', 'commonAnnotations'].map(key, s.?kustomize[?key].orValue({})),
        s.?kustomize.?replicas.orValue([]),
        s.?helm.?releaseName.orValue(''),
        s.?helm.?fileParameters.orValue([]),
        s.?directory.?recurse.orValue(false),
        ['include', 'exclude'].map(key, s.?directory[?key].orValue('')),
        s.?plugin.?env.orValue([]),
        s.?plugin.?parameters.orValue([]).map(p, [p.?name.orValue(''), p.?string.orValue('')])
      ]))].exists(sides, sides[0] != sides[1])
  inProgress: status.?operationState.?phase.orValue('') in ['Running', 'Terminating']
  failed: |-
    status.?operationState.?phase.orValue('') in ['Failed', 'Error'] &&
    has(status.operationState.syncResult) &&
    status.operationState.syncResult.?revision.orValue('') == status.sync.?revision.orValue('') &&
    status.operationState.syncResult.?revisions.orValue([]) == status.sync.?revisions.orValue([]) &&
    (has(status.sync.comparedTo.sources)
      ? status.operationState.syncResult.?sources.orValue([]) == status.sync.comparedTo.sources
      : status.operationState.syncResult.?source.orValue({}) == status.sync.comparedTo.?source.orValue({}))
  current: |-
    status.sync.status == 'Synced' && status.health.status == 'Healthy' &&
    !status.?conditions.orValue([]).exists(c, c.type.endsWith('Error')) &&
    (!has(status.reconciledAt) || !status.?operationState.?finishedAt.hasValue() ||
      status.operationState.?operation.?sync.?dryRun.orValue(false) ||
      timestamp(status.reconciledAt) >= timestamp(status.operationState.finishedAt))
  message: |-
    (['%s and %s%s'.format([
      status.?sync.?status.orValue('') == '' ? 'Not compared yet' : status.sync.status,
      status.?health.?status.orValue('Unknown'),
      [[status.?sync.?revision.orValue('')] + status.?sync.?revisions.orValue([])].map(all,
        all.filter(revision, revision != '')).map(known, size(known) > 0 ? ' at ' + known.join(', ') : '')[0]])] +
    status.?conditions.orValue([]).filter(c, c.type.endsWith('Error')).map(c, c.message) +
    (status.?operationState.?phase.orValue('Succeeded') == 'Succeeded' ? [] :
      ['last sync ' + status.operationState.phase +
        (status.operationState.?message.orValue('') == '' ? '' : ': ' + status.operationState.message)])
    ).join('; ')

- apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  noStatus: false
