status:
  observedGeneration: 1
  conditions:
  - type: Ready
    status: "True"
    reason: Reconciled
    message: All instances are ready.
    observedGeneration: 1
    lastTransitionTime: "2026-01-01T00:00:00Z"
  - type: Available
    status: "True"
    reason: PrimaryElected
    message: The primary accepts connections.
    observedGeneration: 1
    lastTransitionTime: "2026-01-01T00:00:00Z"
