# The child has the same source as the root, and is still at the commit before.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: root, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  lastAppliedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_apps_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}]}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  lastAppliedRevision: main@sha1:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: []}
