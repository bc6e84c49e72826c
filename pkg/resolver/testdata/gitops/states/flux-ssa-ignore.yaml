# In git, the ConfigMap is marked "ssa: Ignore". Flux lists it, and never applies it.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}, wait: true}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  lastAppliedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_vars__ConfigMap, v: v1}]}
