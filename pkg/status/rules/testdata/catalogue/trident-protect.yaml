protect.trident.netapp.io/v1 Schedule:
  - {want: Current}
astra.netapp.io/v1 Schedule:
  - {want: Current, status: {lastScheduleTime: now}}
