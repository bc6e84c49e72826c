- apiVersion: apps.openshift.io/v1
  kind: DeploymentConfig
  inProgress: |-
    !status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.status == 'False') &&
    !status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.status == 'True' &&
      c.?reason.orValue('') == 'NewReplicationControllerAvailable')
  failed: |-
    status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.status == 'False' &&
      c.?reason.orValue('') in ['ProgressDeadlineExceeded', 'RolloutCancelled'])

- apiVersion: build.openshift.io/v1
  kind: Build
  failed: status.phase in ['Failed', 'Error', 'Cancelled']
  current: status.phase == 'Complete'

# A route that no router has admitted has an empty status.
- apiVersion: route.openshift.io/v1
  kind: Route
  noStatus: false

# Their other conditions, such as Upgradeable and RetrievedUpdates, are False on many sound clusters.
- apiVersion: config.openshift.io/v1
  kinds: [ClusterOperator, ClusterVersion]
  current: |-
    status.conditions.exists(c, c.type == 'Available' && c.status == 'True') &&
    !status.conditions.exists(c, c.type in ['Progressing', 'Degraded', 'Failing'] && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ReleaseAccepted' && c.status == 'False')

- apiVersion: config.openshift.io/v1
  noStatus: true
- apiVersion: console.openshift.io/v1
  noStatus: true
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  noStatus: true
- apiVersion: image.openshift.io/v1
  kind: ImageStream
  noStatus: true
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  noStatus: true
- apiVersion: security.openshift.io/v1
  kind: SecurityContextConstraints
  noStatus: true
- apiVersion: template.openshift.io/v1
  kind: Template
  noStatus: true
