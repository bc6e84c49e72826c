grafana.integreatly.org/v1beta1 GrafanaDatasource:
  - {want: Current, status: {hash: a, lastResync: now}}
  - {want: InProgress, says: error, status: {hash: a, lastResync: now, lastMessage: error 500}}
  - {want: Current, status: {conditions: [DatasourceSynchronized=True @2]}}
  - {want: InProgress, status: {conditions: [DatasourceSynchronized=True @1]}}
  - {want: InProgress, status: {conditions: [DatasourceSynchronized=True @2, InvalidSpec=True @2]}}
grafana.integreatly.org/v1beta1 Grafana:
  - {want: Current, status: {stage: complete, stageStatus: success}}
  - {want: InProgress, status: {stage: deployment, stageStatus: success}}
