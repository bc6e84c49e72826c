kyverno.io/v2 PolicyException:
  - {want: Current}
kyverno.io/v1 ClusterPolicy:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True]}}
