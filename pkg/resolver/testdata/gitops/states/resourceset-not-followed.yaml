# A ResourceSet is Ready above a HelmRelease that has stalled.
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: {name: all, namespace: shop, generation: 1}
spec: {}
status:
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_web_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop, generation: 1}
spec: {interval: 30m, chartRef: {kind: OCIRepository, name: web}}
status:
  observedGeneration: 1
  lastAttemptedGeneration: 1
  lastAttemptedRevision: 1.0.0
  history: [{chartVersion: 1.0.0}]
  conditions: [{type: Stalled, status: "True", reason: RetriesExceeded, observedGeneration: 1}, {type: Ready, status: "False", reason: UpgradeFailed, observedGeneration: 1}]
  inventory: {entries: []}
