apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: metrics}
spec:
  replicas: 2
  image: registry.example/prometheus:$TAG
  version: v3.5.0
