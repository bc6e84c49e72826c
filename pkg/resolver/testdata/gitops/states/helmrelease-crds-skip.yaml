# The inventory lists the chart's CRDs, though Flux was told to skip them.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop, generation: 1}
spec: {interval: 30m, install: {crds: Skip}, upgrade: {crds: Skip}, chartRef: {kind: OCIRepository, name: web}}
status:
  observedGeneration: 1
  lastAttemptedGeneration: 1
  lastAttemptedRevision: 1.0.0
  history: [{chartVersion: 1.0.0}]
  conditions: [{type: Ready, status: "True", reason: UpgradeSucceeded, observedGeneration: 1}, {type: Released, status: "True", reason: UpgradeSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: _widgets.example.com_apiextensions.k8s.io_CustomResourceDefinition, v: v1}]}
