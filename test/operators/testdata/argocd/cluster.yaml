apiVersion: v1
kind: Secret
metadata:
  name: spoke
  namespace: argocd
  labels: {argocd.argoproj.io/secret-type: cluster}
stringData:
  name: spoke
  server: $SERVER
  config: '{"bearerToken": "$TOKEN", "tlsClientConfig": {"caData": "$CA"}}'
