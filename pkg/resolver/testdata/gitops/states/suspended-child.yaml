# Suspending has moved the HelmRelease's observedGeneration, and not that of its conditions.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  lastAppliedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_web_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop, generation: 2}
spec: {interval: 30m, suspend: true, chartRef: {kind: OCIRepository, name: web}}
status:
  observedGeneration: 2
  lastAttemptedGeneration: 1
  lastAttemptedRevision: 1.0.0
  history: [{chartVersion: 1.0.0}]
  conditions: [{type: Ready, status: "True", reason: UpgradeSucceeded, observedGeneration: 1}, {type: Released, status: "True", reason: UpgradeSucceeded, observedGeneration: 1}]
  inventory: {entries: []}
