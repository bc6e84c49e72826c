kubevirt.io/v1 VirtualMachine:
  - {want: Current, spec: {runStrategy: Halted}, status: {printableStatus: Stopped, observedGeneration: 1, desiredGeneration: 1}}
  - {want: Current, spec: {runStrategy: Always}, status: {created: true, ready: true, observedGeneration: 1, desiredGeneration: 2}}
  - {want: InProgress, says: before the last change, spec: {runStrategy: Always}, status: {created: true, ready: true, desiredGeneration: 1}}
  - {want: InProgress, says: needs a restart, spec: {runStrategy: Always}, status: {created: true, ready: true, conditions: [RestartRequired=True new disk]}}
  - {want: Current, spec: {runStrategy: Always}, status: {ready: true, printableStatus: Running}}
  - {want: InProgress, spec: {running: true}, status: {printableStatus: Stopped}}
  - {want: Current, spec: {runStrategy: Halted}, status: {printableStatus: Stopped}}
  - {want: InProgress, spec: {running: false}, status: {printableStatus: Stopping}}
kubevirt.io/v1 VirtualMachineInstance:
  - {want: Current, status: {phase: Running, conditions: [Ready=True]}}
  - {want: InProgress, status: {phase: Scheduling}}
  - {want: Failed, status: {phase: Failed}}
cdi.kubevirt.io/v1beta1 DataVolume:
  - {want: Current, status: {phase: WaitForFirstConsumer, conditions: [Ready=False]}}
  - {want: InProgress, status: {phase: ImportInProgress}}
  - {want: Failed, status: {phase: Failed}}
