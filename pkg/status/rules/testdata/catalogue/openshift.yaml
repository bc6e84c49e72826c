apps.openshift.io/v1 DeploymentConfig:
  - {want: Current, spec: {replicas: 1}, status: {replicas: 1, availableReplicas: 1, conditions: [Available=True, Progressing=True NewReplicationControllerAvailable]}}
  - {want: InProgress, status: {conditions: [Available=True, Progressing=Unknown NewReplicationControllerCreated]}}
  - {want: Failed, status: {conditions: [Available=True, Progressing=False ProgressDeadlineExceeded]}}
build.openshift.io/v1 Build:
  - {want: Current, status: {phase: Complete}}
  - {want: InProgress, status: {phase: Running}}
  - {want: Failed, status: {phase: Cancelled}}
route.openshift.io/v1 Route:
  - {want: InProgress, status: {}}
  - {want: Current, status: {ingress: [{host: shop, conditions: [Admitted=True]}]}}
  - {want: InProgress, says: HostAlreadyClaimed, status: {ingress: [{host: shop, conditions: [Admitted=False HostAlreadyClaimed]}]}}
config.openshift.io/v1 ClusterVersion:
  - {want: Current, status: {conditions: [Available=True, Progressing=False, Failing=False, RetrievedUpdates=False RemoteFailed]}}
  - {want: InProgress, status: {conditions: [Available=True, Progressing=True]}}
config.openshift.io/v1 OAuth:
  - {want: Current}
console.openshift.io/v1 ConsoleLink:
  - {want: Current}
build.openshift.io/v1 BuildConfig:
  - {want: Current, status: {lastVersion: 0}}
image.openshift.io/v1 ImageStream:
  - {want: Current}
  - {want: InProgress, says: NotFound, status: {tags: [{tag: v1, conditions: [ImportSuccess=False NotFound]}]}}
machineconfiguration.openshift.io/v1 MachineConfig:
  - {want: Current}
security.openshift.io/v1 SecurityContextConstraints:
  - {want: Current}
template.openshift.io/v1 Template:
  - {want: Current}
