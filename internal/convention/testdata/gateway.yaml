gateway.networking.k8s.io/v1 GatewayClass:
  - {want: Waiting}
  - {want: Ready, status: {conditions: [Accepted=True @2]}}
gateway.networking.k8s.io/v1 Gateway:
  - {want: Waiting, says: no Accepted}
  - {want: Waiting, says: no Programmed, status: {conditions: [Accepted=True]}}
  - {want: Stale, status: {conditions: [Accepted=True @2, Programmed=True @1]}}
  - {want: Ready, status: {conditions: &up [Accepted=True @2, Programmed=True @2]}}
  - {want: Waiting, says: listener https, spec: {listeners: [{name: https}]}, status: &broken {conditions: *up, listeners: [{name: https, conditions: [ResolvedRefs=False]}]}}
  - {want: Ready, spec: {listeners: [{name: http}]}, status: *broken}
gateway.networking.k8s.io/v1 HTTPRoute:
  - {want: Ready, spec: {}}
  - {want: Waiting, says: "gateway/edge: has not accepted", spec: &edge {parentRefs: [{name: edge}]}}
  - {want: Ready, spec: *edge, status: {parents: [&accepted {parentRef: {kind: Gateway, name: edge}, conditions: [Accepted=True @2]}]}}
  - {want: Stale, spec: *edge, status: {parents: [&stale {parentRef: {name: edge}, conditions: [Accepted=True @1]}]}}
  - {want: Waiting, says: BackendNotFound, spec: *edge, status: {parents: [{parentRef: {name: edge}, conditions: [Accepted=True, ResolvedRefs=False BackendNotFound]}]}}
  - {want: Waiting, says: gateway/inner, spec: {parentRefs: [{name: edge}, {name: inner}]}, status: {parents: [*accepted]}}
  - {want: Waiting, spec: {parentRefs: [{name: edge, namespace: other}]}, status: {parents: [*accepted]}}
  - {want: Waiting, spec: {parentRefs: [{name: edge, sectionName: https}]}, status: {parents: [*accepted]}}
  # A route may leave the choice to the default Gateways.
  - {want: Ready, spec: {useDefaultGateways: None}}
  - {want: Waiting, says: a default Gateway, spec: &defaults {useDefaultGateways: All}}
  - {want: Stale, spec: *defaults, status: {parents: [*stale]}}
  - {want: Ready, spec: *defaults, status: {parents: [*stale, *accepted]}}
  # Entries of a former parent, or of a former controller, do not count.
  - {want: Ready, spec: *edge, status: {parents: [{parentRef: {name: old}, conditions: [Accepted=False]}, *accepted]}}
  - {want: Ready, spec: *edge, status: {parents: [*stale, *accepted]}}
  # A controller may name the listener that it chose, or leave the port out.
  - {want: Ready, spec: *edge, status: {parents: [&http {parentRef: {name: edge, sectionName: http}, conditions: [Accepted=True @2]}]}}
  - {want: Ready, spec: {parentRefs: [{name: edge, port: 80}]}, status: {parents: [*http]}}
  - {want: Waiting, spec: {parentRefs: [{name: edge, sectionName: https}]}, status: {parents: [*http]}}
  - {want: Waiting, spec: {parentRefs: [{name: edge, port: 80}]}, status: {parents: [{parentRef: {name: edge, port: 81}, conditions: [Accepted=True]}]}}
  - {want: Stale, spec: *edge, status: {parents: [{parentRef: {name: edge, sectionName: http}, conditions: [Accepted=True @1]}]}}
