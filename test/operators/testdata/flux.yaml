apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: app}
spec:
  url: $URL
  ref: {branch: main}
  interval: 2s
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app}
spec:
  sourceRef: {kind: GitRepository, name: app}
  targetNamespace: $NAMESPACE
  prune: true
  wait: $WAIT
  interval: 10m
  retryInterval: 5s
  timeout: 40s
