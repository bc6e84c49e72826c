apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: $ROUND-$FOLDER
  namespace: argocd
  labels: {round: $ROUND}
  annotations: {$ANNOTATIONS}
spec:
  project: default
  source: {repoURL: "$URL", targetRevision: main, path: $FOLDER}
  destination: {server: "$SERVER", namespace: $ROUND}
  syncPolicy:
    automated: {prune: $PRUNE}
    syncOptions: [Validate=false]
