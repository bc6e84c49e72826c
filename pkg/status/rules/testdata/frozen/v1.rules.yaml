# Users keep files like this one, so every release must read it and judge as
# v1.cases.yaml says. Never edit the two; add another pair for what is new.
- apiVersion: frozen.example/v1
  kind: Plain
  inProgress: status.phase == 'Busy'
  failed: status.phase in ['Busy', 'Broken']
  current: status.phase != 'New'
  message: "'it is ' + status.phase.lowerAscii()"
- apiVersion: frozen.example/v9
  kinds: [Setting, Option]
  noStatus: true
- apiVersion: frozen.example/v1
  kind: Careful
  noStatus: false
- apiVersion: frozen.example/v1
  kind: Timeless
  ignoreGeneration: true
- apiVersion: frozen.example/v1
  kind: Partial
  failed: status.?broken.orValue(false)
- apiVersion: frozen.example
  current: &group status.scope == 'group'
- apiVersion: "*.frozen.example/v1"
  current: status.scope == 'domain'
- apiVersion: other.frozen.example/v1
  current: *group
- apiVersion: v1
  kind: ConfigMap
  current: has(data.done)
---
apiVersion: frozen.example/v1
kind: Dialect
current: >-
  sets.contains(status.zones, ['a']) && status.count >= 1.5 &&
  string(base64.decode(status.token)) == 'hi' &&
  '%s/%d'.format([kind, status.count]) == 'Dialect/2' &&
  status.zones.first().orValue('') == 'a' && duration(status.age) > duration('1m')
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  interval: 10m
  healthCheckExprs:
    - apiVersion: frozen.example/v1
      kind: FromKustomization
      failed: ""
      current: status.conditions.filter(c, c.type == 'Done').all(c, c.status == 'True')
---
apiVersion: v1
kind: Namespace
metadata: {name: apps}
---
apiVersion: v1
kind: List
items:
  - apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: db}
    spec:
      healthCheckExprs:
        - {apiVersion: frozen.example/v1, kind: FromRelease, current: status.up}
