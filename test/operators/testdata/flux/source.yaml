apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: app, namespace: $NAMESPACE}
spec:
  url: $URL
  ref: {branch: main}
  interval: 1h
