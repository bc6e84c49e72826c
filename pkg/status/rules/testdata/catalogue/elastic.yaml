kibana.k8s.elastic.co/v1 Kibana:
  - {want: Current, spec: {version: v9}, status: {health: green, version: v9}}
  - {want: InProgress, says: red, spec: {version: v9}, status: {health: red}}
  - {want: InProgress, says: not v9, spec: {version: v9}, status: {health: green, version: v8}}
elasticsearch.k8s.elastic.co/v1 Elasticsearch:
  - {want: Current, spec: &three {version: v9, nodeSets: [{count: 1}, {count: 2}]}, status: {phase: Ready, health: green, availableNodes: 3, version: v9}}
  - {want: InProgress, says: "2 of 3", spec: *three, status: {phase: Ready, health: green, availableNodes: 2, version: v9}}
  - {want: InProgress, says: yellow, spec: *three, status: {phase: Ready, health: yellow, availableNodes: 3, version: v9}}
  - {want: InProgress, says: ApplyingChanges, spec: *three, status: {phase: ApplyingChanges, health: green, availableNodes: 3}}
  - {want: Failed, says: Invalid, spec: *three, status: {phase: Invalid}}
