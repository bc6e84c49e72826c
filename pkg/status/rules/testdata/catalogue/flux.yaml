kustomize.toolkit.fluxcd.io/v1 Kustomization:
  - {want: InProgress}
  - {want: InProgress, says: spec.suspend is true, spec: {suspend: true}, status: {observedGeneration: -1}}
  - {want: Current, status: {observedGeneration: 2, conditions: [Ready=True @2]}}
helm.toolkit.fluxcd.io/v2 HelmRelease:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True @2, Released=True @2]}}
  - {want: Failed, says: RetriesExceeded, status: {conditions: [Stalled=True RetriesExceeded @2, Ready=False @2]}}
source.toolkit.fluxcd.io/v1 GitRepository:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True @2]}}
notification.toolkit.fluxcd.io/v1beta3 Alert:
  - {want: Current}
source.toolkit.fluxcd.io/v1 HelmRepository:
  - {want: Current, spec: {type: oci}}
  - {want: Current, spec: {type: oci}, status: {observedGeneration: -1}}
  - {want: Current, spec: {}, status: {observedGeneration: 2, conditions: [Ready=True @2]}}
  - {want: InProgress, spec: {}, status: {observedGeneration: 1, conditions: [Ready=True @1]}}
  - {want: Failed, says: URLInvalid, spec: {}, status: {observedGeneration: 2, conditions: [Stalled=True URLInvalid]}}
