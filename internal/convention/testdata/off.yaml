example.com/v1 Database:
  - {want: Ready, says: spec.enabled is false, spec: {enabled: false}, status: {phase: Disabled}}
  - {want: Ready, says: Ready=False (Stopped), spec: {stopped: true}, status: {conditions: [Ready=False Stopped]}}
  - {want: Ready, spec: {hibernate: true}, status: {conditions: [Ready=False, Hibernated=True]}}
  - {want: Ready, spec: {replicas: 0}, status: {conditions: [AllReplicasReady=False ScaledToZero]}}
  # The spec must ask for it, and the status must say that it is done.
  - {want: Waiting, spec: {enabled: true}, status: {phase: Disabled}}
  - {want: Waiting, spec: {replicas: 1}, status: {conditions: [Ready=False ScaledToZero]}}
  - {want: Waiting, spec: {stopped: true}, status: {phase: Stopping}}
  - {want: Waiting, spec: {stopped: true}, status: {conditions: [Ready=False NotStopped, Stopped=False Stopped]}}
  - {want: Waiting, spec: {stopped: true}, status: {conditions: [Ready=False, MonitoringReady=False Disabled]}}
  - {want: Waiting, spec: {replicas: 0}, status: {replicas: 1, phase: Stopped}}
  - {want: Stale, spec: {disabled: true}, status: {conditions: [Ready=False Disabled @1]}}
  - {want: Failed, spec: {disabled: true}, status: {phase: Disabled, conditions: [Stalled=True]}}
  # An operator that is paused has not applied the spec.
  - {want: Waiting, spec: {paused: true}, status: {phase: Paused}}
