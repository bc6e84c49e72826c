argoproj.io/v1alpha1 AppProject:
  - {want: Current}
argoproj.io/v1alpha1 ApplicationSet:
  - {want: InProgress}
  - {want: Current, status: {conditions: [ErrorOccurred=False, ParametersGenerated=True, ResourcesUpToDate=True]}}
  - {want: InProgress, says: no such repo, status: {conditions: [ErrorOccurred=True no such repo, ResourcesUpToDate=False]}}
argoproj.io/v1alpha1 Application:
  - {want: InProgress, spec: &one {destination: &to {server: local, namespace: shop}, source: &v2 {repoURL: git, path: web, targetRevision: v2}}}
  - {want: Current, spec: *one, status: {health: &well {status: Healthy}, sync: &synced {status: Synced, revision: b, comparedTo: *one}}}
  - {want: Current, spec: {destination: *to, source: {<<: *v2, directory: {recurse: false}, helm: {values: ""}}}, status: {health: *well, sync: *synced}}
  - {want: InProgress, says: "Synced and Healthy", spec: {destination: *to, source: {<<: *v2, targetRevision: v3}}, status: {health: *well, sync: *synced}}
  - {want: InProgress, spec: {destination: *to, source: {<<: *v2, helm: {parameters: [{name: tag, value: x}]}}}, status: {health: *well, sync: *synced}}
  - {want: InProgress, spec: {destination: {server: local, namespace: other}, source: *v2}, status: {health: *well, sync: *synced}}
  - {want: Current, spec: &many {destination: *to, sources: [*v2, {repoURL: charts, chart: db}]}, status: {health: *well, sync: {status: Synced, comparedTo: *many}}}
  - {want: InProgress, spec: {destination: *to, sources: [*v2]}, status: {health: *well, sync: {status: Synced, comparedTo: *many}}}
  - {want: InProgress, spec: {destination: *to, source: {<<: *v2, kustomize: {commonAnnotations: {commit: b}}}}, status: {health: *well, sync: *synced}}
  - {want: InProgress, spec: *one, status: {health: *well, sync: *synced, reconciledAt: "2026-01-01T10:00:00Z", operationState: &done {phase: Succeeded, finishedAt: "2026-01-01T10:00:05Z"}}}
  - {want: Current, spec: *one, status: {health: *well, sync: *synced, reconciledAt: "2026-01-01T10:00:05Z", operationState: *done}}
  - {want: Current, spec: *one, status: {health: *well, sync: *synced, reconciledAt: "2026-01-01T10:00:00Z", operationState: {<<: *done, operation: {sync: {dryRun: true}}}}}
  - {want: InProgress, says: Synced and Degraded, spec: *one, status: {health: {status: Degraded}, sync: *synced}}
  - {want: InProgress, says: last sync Running, spec: *one, status: {health: *well, sync: *synced, operationState: {phase: Running}}}
  - {want: InProgress, says: no access, spec: *one, status: {health: *well, sync: *synced, conditions: [{type: ComparisonError, message: no access}]}}
  - {want: Failed, says: hook failed, spec: *one, status: {health: *well, sync: *synced, operationState: {phase: Failed, message: hook failed, syncResult: {revision: b, source: *v2}}}}
  - {want: InProgress, says: OutOfSync, spec: *one, status: {health: *well, sync: {<<: *synced, status: OutOfSync}, operationState: {phase: Failed, syncResult: {revision: a, source: *v2}}}}
