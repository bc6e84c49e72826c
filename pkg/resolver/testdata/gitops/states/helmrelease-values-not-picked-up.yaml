# The commit changed only the ConfigMap, which helm-controller reads again at its next interval.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop, generation: 1}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  lastAttemptedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  lastAppliedRevision: main@sha1:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}]
  inventory: {entries: [{id: shop_web-values__ConfigMap, v: v1}, {id: shop_web_helm.toolkit.fluxcd.io_HelmRelease, v: v2}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web-values
  namespace: shop
  managedFields: [{manager: kustomize-controller, operation: Apply, time: "1999-12-31T23:59:59Z", fieldsV1: {"f:data": {}}}]
data: {values.yaml: 'image: {tag: new}'}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: shop
  generation: 1
  managedFields: [{manager: helm-controller, operation: Update, subresource: status, time: "1999-12-31T23:55:00Z", fieldsV1: {"f:status": {}}}]
spec: {interval: 30m, chartRef: {kind: OCIRepository, name: web}, valuesFrom: [{kind: ConfigMap, name: web-values}]}
status:
  observedGeneration: 1
  lastAttemptedGeneration: 1
  lastAttemptedRevision: 1.0.0
  history: [{chartVersion: 1.0.0, lastDeployed: "1999-12-31T12:00:00Z"}]
  conditions: [{type: Ready, status: "True", reason: UpgradeSucceeded, observedGeneration: 1, lastTransitionTime: "1999-12-31T12:00:10Z"}]
  inventory: {entries: []}
