# Operator Lifecycle Manager.
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  noStatus: true

- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  current: status.connectionState.lastObservedState == 'READY'

# With manual approval, an upgrade that waits for it leaves the installed version as asked.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  failed: status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanFailed' && c.status == 'True')
  current: |-
    has(status.installedCSV) &&
    !status.?conditions.orValue([]).exists(c, c.status == 'True' &&
      c.type in ['CatalogSourcesUnhealthy', 'ResolutionFailed', 'InstallPlanMissing', 'BundleUnpackFailed']) &&
    (status.state == 'AtLatestKnown' && !status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanPending' && c.status == 'True') ||
     status.?conditions.orValue([]).exists(c, c.type == 'InstallPlanPending' && c.status == 'True' &&
      c.?reason.orValue('') == 'RequiresApproval'))

- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  failed: status.phase == 'Failed'
  current: status.phase == 'Complete'
