postgresql.cnpg.io/v1 ScheduledBackup:
  - {want: Current}
postgresql.cnpg.io/v1 Backup:
  - {want: InProgress, status: {phase: running}}
  - {want: Current, status: {phase: completed}}
  - {want: Failed, says: no bucket, status: {phase: failed, error: no bucket}}
postgresql.cnpg.io/v1 Cluster:
  - {want: Current, says: "3 of 3", spec: {instances: 3}, status: {phase: Cluster in healthy state, readyInstances: 3}}
  - {want: InProgress, says: "3 of 5", spec: {instances: 5}, status: {phase: Cluster in healthy state, readyInstances: 3}}
  - {want: InProgress, says: Switchover, spec: {instances: 3}, status: {phase: Switchover in progress, readyInstances: 3, conditions: [Ready=True]}}
  - {want: Failed, spec: {instances: 3}, status: {phase: Cluster is unrecoverable and needs manual intervention}}
  - {want: Current, metadata: {annotations: {cnpg.io/hibernation: "on"}}, spec: {}, status: {phase: Cluster in healthy state, conditions: [cnpg.io/hibernation=True]}}
  - {want: InProgress, says: "still pg:1", spec: {imageName: "pg:2"}, status: {phase: Cluster in healthy state, readyInstances: 1, image: "pg:1"}}
  - {want: Current, spec: {imageName: "pg:2"}, status: {phase: Cluster in healthy state, readyInstances: 1, image: "pg:2"}}
  - {want: Retrying, spec: {}, status: {phase: Cluster is unrecoverable and needs manual intervention, phaseReason: No pods are active}}
