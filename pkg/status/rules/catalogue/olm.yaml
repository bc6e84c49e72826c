# Operator Lifecycle Manager.
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  checked: v0.46.0
  noStatus: true

- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  checked: v0.46.0
  current: status.connectionState.lastObservedState == 'READY'

# With manual approval, an upgrade that waits for it leaves the installed version as asked.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  checked: v0.46.0
  failed: status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanFailed' && c.status == 'True')
  current: |-
    has(status.installedCSV) &&
    !status.?conditions.orValue([]).exists(c, c.status == 'True' &&
      c.type in ['CatalogSourcesUnhealthy', 'ResolutionFailed', 'InstallPlanMissing', 'BundleUnpackFailed']) &&
    (status.state == 'AtLatestKnown' && !status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanPending' && c.status == 'True') ||
     status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanPending' && c.status == 'True' &&
      c.?reason.orValue('') == 'RequiresApproval'))

# A plan that runs as a ServiceAccount is tried again when rights change.
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  checked: v0.46.0
  failed: status.phase == 'Failed' && !has(status.attenuatedServiceAccountRef)
  retrying: status.phase == 'Failed'
  current: status.phase == 'Complete'
