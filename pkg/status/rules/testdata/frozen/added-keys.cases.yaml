frozen.example/v1 Workload:
  - {want: InProgress, status: {old: true, phase: Broken}}
  - {want: Failed, status: {phase: Broken}}
  - {want: Retrying, status: {phase: BackingOff, zones: [a]}}
  - {want: Current, status: {phase: Up, zones: [a, b]}}
  - {want: InProgress, status: {phase: Up, zones: [b, a]}}
