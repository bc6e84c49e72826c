example.com/v1 Database:
  - {want: Ready, says: Ready=True, status: {conditions: [Ready=True]}}
  - {want: Waiting, says: "(NoQuota)", status: {conditions: [Ready=False NoQuota ask for more]}}
  - {want: Waiting, status: {conditions: [Ready=Unknown]}}
  - {want: Failed, says: bad spec, status: {conditions: [Stalled=True bad spec, Ready=True]}}
  - {want: Waiting, status: {conditions: [Reconciling=True, Ready=True]}}
  - {want: Waiting, says: the real error, status: {conditions: [Reconciling=True Retrying, Ready=False Failed the real error]}}
  - {want: Failed, status: {conditions: [Ready=False TerminalError]}}
  - {want: Waiting, status: {conditions: [Ready=False NonTerminalError]}}
  - {want: Failed, status: {conditions: [Ready=False, example.com/Terminal=True]}}
  # The shapes that conditions come in.
  - {want: Ready, status: {conditions: [{type: ready, status: true}]}}
  - {want: Ready, status: {conditions: {Ready: {status: "True"}}}}
  # What is about the whole object overrules Ready.
  - {want: Waiting, says: Synced=False, status: {conditions: [Ready=True, Synced=False]}}
  - {want: Waiting, status: {conditions: [Ready=True, Degraded=True]}}
  - {want: Waiting, status: {conditions: [Ready=True, ApplyFailed=True]}}
  - {want: Waiting, status: {conditions: [Ready=True, ScalingUp=True]}}
  - {want: Waiting, status: {conditions: [Ready=True, StorageNodesUpgrading=True]}}
  - {want: Waiting, status: {conditions: [Ready=True, Progressing=True ReplicaSetUpdating]}}
  - {want: Waiting, status: {conditions: [Ready=True, Progressing=True ReplicaSetUpdated]}}
  - {want: Ready, status: {conditions: [Ready=True, Progressing=True NewReplicaSetAvailable]}}
  - {want: Waiting, says: phase is Upgrading, status: {phase: Upgrading, conditions: [Ready=True]}}
  - {want: Waiting, says: syncStatus, status: {syncStatus: Failed, conditions: [Ready=True]}}
  - {want: Waiting, says: refused, status: {errorMessage: refused, conditions: [Ready=True]}}
  - {want: Waiting, says: "1 of 3", spec: {replicas: 3}, status: {readyReplicas: 1, conditions: [Ready=True]}}
  # What is about a part or a feature does not.
  - {want: Ready, status: {conditions: [Ready=True, LastBackupSucceeded=False, Active=False, UpgradeAvailable=True]}}
  - {want: Ready, status: {phase: Mirroring, backupStatus: Failed, conditions: [Ready=True]}}
  - {want: Ready, spec: {replicas: 3}, status: {conditions: [Ready=True]}}
  # Old replicas can keep an object Ready through a rollout, unless they are meant to stay.
  - {want: Waiting, says: 0 of 3 replicas updated, spec: {replicas: 3}, status: &old {readyReplicas: 3, updatedReplicas: 0, conditions: [Ready=True]}}
  - {want: Ready, spec: {replicas: 3, strategy: {type: OnDelete}}, status: *old}
  - {want: Ready, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 3}}}, status: *old}
  - {want: Waiting, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 0}}}, status: *old}
