apiVersion: bench.example.com/v1
kind: Database
metadata:
  name: NAME
  namespace: SPACE
  labels:
    app: NAME
    set: SET
spec:
  version: "17.2"
  instances: 3
  storage:
    size: 10Gi
    class: fast
  backup:
    schedule: 0 3 * * *
    keep: 14
  parameters:
    max_connections: "200"
    shared_buffers: 1GB
