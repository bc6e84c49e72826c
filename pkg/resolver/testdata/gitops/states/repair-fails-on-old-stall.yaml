# The commit repairs a stalled release with a new chart tag, which is still being pulled.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  lastAppliedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_web_source.toolkit.fluxcd.io_OCIRepository, v: v1}, {id: shop_web_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: web, namespace: shop, generation: 2}
spec: {interval: 10m, url: 'oci://registry.example/web', ref: {tag: 1.0.1}}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", reason: Succeeded, observedGeneration: 1}]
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
