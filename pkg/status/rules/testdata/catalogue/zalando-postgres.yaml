acid.zalan.do/v1 OperatorConfiguration:
  - {want: Current}
acid.zalan.do/v1 postgresql:
  - {want: InProgress}
  - {want: Current, status: {PostgresClusterStatus: Running}}
  - {want: InProgress, status: {PostgresClusterStatus: UpdateFailed}}
