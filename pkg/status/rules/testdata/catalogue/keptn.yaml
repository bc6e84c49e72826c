metrics.keptn.sh/v1 Analysis:
  - {want: InProgress, status: {state: Progressing}}
  - {want: Current, status: {state: Completed, pass: true}}
  - {want: Current, says: warning, status: {state: Completed, warning: true}}
  - {want: Failed, says: not met, status: {state: Completed}}
metrics.keptn.sh/v1 KeptnMetric:
  - {want: Current, status: {value: "3"}}
  - {want: InProgress, says: bad query, status: {value: "3", errMsg: bad query}}
