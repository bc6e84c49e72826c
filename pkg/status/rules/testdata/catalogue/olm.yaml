operators.coreos.com/v1 OperatorGroup:
  - {want: Current}
operators.coreos.com/v1alpha1 CatalogSource:
  - {want: Current, status: {connectionState: {lastObservedState: READY}}}
  - {want: InProgress, says: TRANSIENT_FAILURE, status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
operators.coreos.com/v1alpha1 Subscription:
  - {want: Current, status: {state: AtLatestKnown, installedCSV: v1}}
  - {want: Current, status: {state: UpgradePending, installedCSV: v1, conditions: [InstallPlanPending=True RequiresApproval]}}
  - {want: InProgress, says: RequiresApproval, status: {state: UpgradePending, conditions: [InstallPlanPending=True RequiresApproval]}}
  - {want: InProgress, says: ResolutionFailed, status: {state: AtLatestKnown, installedCSV: v1, conditions: [ResolutionFailed=True]}}
  - {want: Failed, status: {state: AtLatestKnown, installedCSV: v1, conditions: [InstallPlanFailed=True]}}
operators.coreos.com/v1alpha1 InstallPlan:
  - {want: Retrying, status: {phase: Failed, attenuatedServiceAccountRef: {name: installer}}}
  - {want: Current, status: {phase: Complete}}
  - {want: InProgress, says: RequiresApproval, status: {phase: RequiresApproval}}
  - {want: Failed, status: {phase: Failed}}
