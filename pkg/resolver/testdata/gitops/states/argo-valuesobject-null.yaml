# Argo CD writes comparedTo with a merge patch, which cannot carry the null of the spec.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: shop}
spec:
  project: default
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  source: {repoURL: 'https://git.example/repo', path: web, targetRevision: main, helm: {valuesObject: {replicas: 2, livenessProbe: null}}}
status:
  health: {status: Healthy}
  sync:
    status: Synced
    revision: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
    comparedTo:
      destination: {server: 'https://kubernetes.default.svc', namespace: shop}
      source: {repoURL: 'https://git.example/repo', path: web, targetRevision: main, helm: {valuesObject: {replicas: 2}}}
