apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: $ROUND-set
  namespace: argocd
  labels: {round: $ROUND}
spec:
  generators:
  - git: {repoURL: "$URL", revision: main, directories: [{path: apps/*}]}
  strategy: $STRATEGY
  template:
    metadata:
      name: "$ROUND-{{path.basename}}"
      labels: {round: $ROUND, app: "{{path.basename}}"}
    spec:
      project: default
      source: {repoURL: "$URL", targetRevision: main, path: "{{path}}"}
      destination: {server: "$SERVER", namespace: $ROUND}
      syncPolicy:
        automated: {}
        syncOptions: [Validate=false]
