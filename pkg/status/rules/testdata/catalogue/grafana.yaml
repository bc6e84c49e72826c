grafana.integreatly.org/v1beta1 GrafanaDatasource:
  - {want: Current, status: {hash: a, lastResync: now}}
  - {want: InProgress, says: error, status: {hash: a, lastResync: now, lastMessage: error 500}}
  - {want: Current, status: {conditions: [DatasourceSynchronized=True @2]}}
  - {want: InProgress, status: {conditions: [DatasourceSynchronized=True @1]}}
  - {want: InProgress, status: {conditions: [DatasourceSynchronized=True @2, InvalidSpec=True @2]}}
grafana.integreatly.org/v1beta1 Grafana:
  - {want: Current, status: {stage: complete, stageStatus: success}}
  - {want: InProgress, status: {stage: deployment, stageStatus: success}}
  - {want: Current, status: {stage: complete, stageStatus: success, conditions: [GrafanaReady=True @2]}}
  - {want: InProgress, says: generation 2, status: {stage: complete, stageStatus: success, conditions: [GrafanaReady=True @1]}}
  - {want: InProgress, says: Suspended, status: {stage: complete, stageStatus: success, conditions: [Suspended=True @2]}}
grafana.integreatly.org/v1beta1 GrafanaContactPoint:
  - {want: InProgress, says: NoMatchingInstance, status: {conditions: [NoMatchingInstance=True EmptyAPIReply @2]}}
