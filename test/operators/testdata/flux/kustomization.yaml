apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: $FOLDER, namespace: $NAMESPACE}
spec:
  sourceRef: {kind: GitRepository, name: app}
  path: $FOLDER
  dependsOn: [$DEPENDS]
  targetNamespace: $NAMESPACE
  prune: true
  interval: 1h
  retryInterval: 5s
