kibana.k8s.elastic.co/v1 Kibana:
  - {want: Current, spec: {version: v9}, status: {health: green, version: v9}}
  - {want: InProgress, says: red, spec: {version: v9}, status: {health: red}}
  - {want: InProgress, says: not v9, spec: {version: v9}, status: {health: green, version: v8}}
  - {want: Current, spec: &two {version: v9, count: 2}, status: {health: green, version: v9, count: 2, availableNodes: 2}}
  - {want: InProgress, says: "2 of 3 pods available, 2 wanted", spec: *two, status: {health: green, version: v9, count: 3, availableNodes: 2}}
  - {want: InProgress, says: 1 of 1, spec: *two, status: {health: green, version: v9, count: 1, availableNodes: 1}}
beat.k8s.elastic.co/v1beta1 Beat:
  - {want: Current, spec: {version: v9}, status: {health: green, version: v9, expectedNodes: 2, availableNodes: 2}}
  - {want: InProgress, says: not v9, spec: {version: v9}, status: {health: green, version: v8, expectedNodes: 2, availableNodes: 2}}
  - {want: Current, says: 0 of 0, spec: &some {version: v9, daemonSet: {podTemplate: {spec: {nodeSelector: {gpu: "yes"}}}}}, status: {health: red}}
  - {want: InProgress, says: 0 of 2, spec: *some, status: {health: red, expectedNodes: 2}}
  - {want: InProgress, spec: {version: v9, daemonSet: {}}, status: {health: red}}
elasticsearch.k8s.elastic.co/v1 Elasticsearch:
  - {want: Current, spec: &three {version: v9, nodeSets: [{count: 1}, {count: 2}]}, status: {phase: Ready, health: green, availableNodes: 3, version: v9}}
  - {want: InProgress, says: "2 of 3", spec: *three, status: {phase: Ready, health: green, availableNodes: 2, version: v9}}
  - {want: InProgress, says: yellow, spec: *three, status: {phase: Ready, health: yellow, availableNodes: 3, version: v9}}
  - {want: InProgress, says: ApplyingChanges, spec: *three, status: {phase: ApplyingChanges, health: green, availableNodes: 3}}
  - {want: Failed, says: Invalid, spec: *three, status: {phase: Invalid}}
