operator.victoriametrics.com/v1beta1 VMRule:
  - {want: Current}
  - {want: InProgress, status: {updateStatus: failed}}
