apiVersion: v1
kind: ConfigMap
metadata:
  name: ignored
  annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}
