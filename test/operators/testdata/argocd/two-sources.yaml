apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: $ROUND-both
  namespace: argocd
  labels: {round: $ROUND}
spec:
  project: default
  sources:
  - {repoURL: "$URL", targetRevision: main, path: web}
  - {repoURL: "$OTHER", targetRevision: main, path: api}
  destination: {server: "$SERVER", namespace: $ROUND}
  syncPolicy:
    automated: {}
    syncOptions: [Validate=false]
