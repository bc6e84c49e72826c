example.com/v1 Database:
  - {want: Ready, says: "3 of 3", spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 3}}
  - {want: Waiting, says: "2 of 3", spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 3, availableReplicas: 2}}
  - {want: Waiting, says: "0 of 3", spec: {replicas: 3}, status: {replicas: 3, updatedReplicas: 3}}
  - {want: Waiting, says: "1 of 3 replicas updated", spec: {replicas: 3}, status: {readyReplicas: 3, updatedReplicas: 1}}
  - {want: Waiting, says: "3 replicas, 5 wanted", spec: {replicas: 5}, status: {replicas: 3, readyReplicas: 3, phase: Running}}
  - {want: Waiting, status: {unavailableReplicas: 1, phase: Running}}
  - {want: Waiting, status: {readyReplicas: 0}}
  - {want: Ready, spec: {replicas: 0}, status: {replicas: 0}}
  - {want: Ready, status: {desiredInstances: 2, readyInstances: "2"}}
  - {want: Waiting, spec: {nodePools: [{replicas: 2}, {replicas: 1}]}, status: {availableNodes: 2}}
  - {want: Waiting, status: {desiredNumberScheduled: 3, numberReady: 2}}
  - {want: Waiting, status: {size: 3, ready: 2}}
  - {want: Waiting, says: "1 of 2 worker replicas", status: {state: ready, desiredWorkerReplicas: 2, readyWorkerReplicas: 1}}
  - {want: Waiting, says: "1 of 2", status: {phase: Running, instances: [{replicas: 2, readyReplicas: 1}]}}
  - {want: Ready, status: {phase: Running, instances: [{replicas: 0, readyReplicas: 0}], history: [{replicas: 2, readyReplicas: 1}]}}
  - {want: Ready, status: {ready: 3/3}}
  - {want: Waiting, status: {tasksReady: 0/1, state: Running}}
  # A total alone is left to the scale subresource.
  - {want: Unrecognised, spec: {replicas: 3}, status: {replicas: 3, selector: app=db}}
  # The replicas in the spec are those of each shard.
  - {want: Ready, says: "4 of 4", spec: &shards {replicas: 2, shards: 2}, status: {shards: 2, replicas: 4, availableReplicas: 4}}
  - {want: Waiting, says: "2 replicas, 4 wanted", spec: *shards, status: {shardStatuses: [{}], replicas: 2, availableReplicas: 2}}
  - {want: Ready, says: "2 of 2", spec: *shards, status: {replicas: 2, availableReplicas: 2}}
