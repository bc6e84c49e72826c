networking.istio.io/v1 VirtualService:
  - {want: Current}
  - {want: Current, status: {observedGeneration: "1", validationMessages: &error [{level: ERROR, type: {code: IST0101}}]}}
  - {want: Current, status: {observedGeneration: "2", validationMessages: [{level: WARNING, type: {code: IST0130}}]}}
  - {want: InProgress, says: IST0101, status: {observedGeneration: "2", validationMessages: *error}}
security.istio.io/v1 AuthorizationPolicy:
  - {want: Current}
  - {want: InProgress, status: {conditions: [WaypointAccepted=False]}}
telemetry.istio.io/v1 Telemetry:
  - {want: Current}
  - {want: InProgress, status: {validationMessages: *error}}
extensions.istio.io/v1alpha1 WasmPlugin:
  - {want: Current}
  - {want: InProgress, status: {validationMessages: *error}}
