example.com/v1 Database:
  - {want: Ready, status: {conditions: [Available=True, Progressing=False, Degraded=False, Upgradeable=False]}}
  - {want: Waiting, status: {conditions: [Available=True, Progressing=True]}}
  - {want: Waiting, status: {conditions: [Available=True, Progressing=False ProgressDeadlineExceeded]}}
  - {want: Waiting, status: {conditions: [Available=True, AllReplicasReady=False]}}
  - {want: Waiting, status: {conditions: [Available=Degraded]}}
  - {want: Waiting, status: {conditions: [NotReady=True]}}
  - {want: Waiting, status: {conditions: [Available=True, StorageUnhealthy=True]}}
  - {want: Ready, status: {conditions: [FailureDomainsReady=True]}}
  - {want: Ready, status: {conditions: [example.com/resources-ready=True]}}
  - {want: Ready, status: {conditions: [Healthy=True, Active=False]}}
  - {want: Waiting, status: {conditions: [Active=False]}}
  - {want: Ready, status: {conditions: [Running=True Successful]}}
  - {want: Waiting, status: {conditions: [Running=True Running, Successful=True]}}
  - {want: Waiting, status: {conditions: [Deployed=True, Irreconcilable=True ReconcileError]}}
  - {want: Waiting, says: so far only, status: {conditions: [Initialized=True]}}
  - {want: Waiting, says: no repo, status: {conditions: [{type: ComparisonError, message: no repo}]}}
  # The absence of trouble is no proof, and neither is an unknown condition.
  - {want: Unrecognised, status: {conditions: [Degraded=False]}}
  - {want: Unrecognised, status: {conditions: [Running=True Running]}}
  - {want: Unrecognised, status: {conditions: [Mirrored=True]}}
  - {want: Waiting, status: {conditions: [Mirrored=False]}}
  - {want: Waiting, status: {conditions: [Quorum=False ElectionFailed]}}
  # Logs of states.
  - {want: Ready, status: {conditions: [Pending=True, Ready=True, Error=True, Ready=True]}}
  - {want: Waiting, status: {conditions: [Ready=True, Error=True, Ready=True, Error=True]}}
  - {want: Ready, status: {state: ready, conditions: [initializing=True, ready=True]}}
  - {want: Waiting, status: {state: ready, conditions: [degraded=True, ready=True]}}
  - {want: Ready, status: {conditions: [Warning=True A, Warning=True B, Ready=True]}}
  - {want: Waiting, status: {conditions: [Degraded=True, Warning=True A, Warning=True B, Ready=True]}}
  - {want: Waiting, status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2025-02-01T00:00:00Z"}, {type: Ready, status: "True", lastTransitionTime: "2025-01-01T00:00:00Z"}]}}
example.com/v1 TrainingJob:
  - {want: Waiting, status: {conditions: [Created=True, Running=True]}}
  - {want: Ready, status: {conditions: [Running=False, Succeeded=True, CleanupCompleted=Unknown]}}
  - {want: Waiting, status: {conditions: [Failed=True]}}
  - {want: Failed, status: {completionTime: now, conditions: [Failed=True]}}
  - {want: Failed, status: {completionTime: now, conditions: [Succeeded=False]}}
example.com/v1 Cache:
  - {want: Waiting, says: Available=Degraded (SomePodsNotReady), status: {conditions: [Available=Degraded SomePodsNotReady]}}
  - {want: Waiting, says: Available=Degraded, status: {conditions: [Available=Degraded, {type: Reconciled, status: true}]}}
  # A reason can take back what its condition says.
  - {want: Waiting, says: SecretMissing, status: {conditions: [Ready=True SecretMissing]}}
  - {want: Waiting, status: {conditions: [Ready=True, Synced=True ApplyFailed]}}
  - {want: Waiting, status: {conditions: [Completed=True CompletedWithErrors]}}
  - {want: Waiting, status: {conditions: [Ready=True Skipped]}}
  - {want: Ready, status: {conditions: [Ready=True NoErrors]}}
  - {want: Ready, status: {conditions: [Ready=True RecoveredFromError]}}
  - {want: Ready, status: {conditions: [Ready=True FailureDomainsReady]}}
  - {want: Ready, status: {conditions: [Ready=True ValidationUnknown, BackupReady=True BucketMissing]}}
  - {want: Ready, status: {conditions: [Available=True, Reconciled=True NoSelectedResources, TestsPassed=True Skipped]}}
  # Drift only informs.
  - {want: Ready, status: {conditions: [Ready=True, Drifted=True DriftDetected]}}
  - {want: Ready, status: {conditions: [Available=True, ConfigDrifted=True]}}
  - {want: Waiting, status: {phase: Drifted}}
