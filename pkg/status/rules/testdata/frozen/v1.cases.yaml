frozen.example/v1 Plain:
  - {want: InProgress, says: it is busy, status: {phase: Busy}}
  - {want: Failed, says: it is broken, status: {phase: Broken}}
  - {want: Current, status: {phase: Up}}
  - {want: InProgress, status: {phase: New}}
  - {want: InProgress, status: {phase: Broken, observedGeneration: 1}}
  - {want: InProgress}
frozen.example/v1 Option:
  - {want: Current}
  - {want: InProgress, status: {conditions: [Ready=False]}}
frozen.example/v1 Careful:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True]}}
frozen.example/v1 Timeless:
  - {want: Current, status: {observedGeneration: 1, conditions: [Ready=True @1]}}
frozen.example/v1 Partial:
  - {want: Failed, status: {broken: true}}
  - {want: Current, status: {phase: Ready}}
frozen.example/v1 Unlisted:
  - {want: Current, status: {scope: group}}
  - {want: InProgress, status: {scope: domain}}
deep.sub.frozen.example/v1 Unlisted:
  - {want: Current, status: {scope: domain}}
other.frozen.example/v1 Unlisted:
  - {want: Current, status: {scope: group}}
v1 ConfigMap:
  - {want: InProgress}
frozen.example/v1 Dialect:
  - {want: Current, status: {zones: [a, b], count: 2, token: aGk=, age: 2m}}
frozen.example/v1 FromKustomization:
  - {want: Current, status: {conditions: [Done=True]}}
  - {want: InProgress, status: {conditions: [Done=False]}}
  - {want: InProgress, status: {conditions: [Done=True @1]}}
frozen.example/v1 FromRelease:
  - {want: Current, status: {up: true}}
  - {want: InProgress, status: {up: false}}
