ceph.rook.io/v1 CephCluster:
  - {want: Current, status: {phase: Connected, ceph: {health: HEALTH_OK}}}
  - {want: InProgress, says: "1 osds down", status: {phase: Ready, conditions: [Ready=True], ceph: {health: HEALTH_WARN, details: {OSD_DOWN: {message: 1 osds down}}}}}
  - {want: InProgress, says: Progressing, status: {phase: Progressing}}
