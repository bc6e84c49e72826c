apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
  namespace: SPACE
data:
  LOG_LEVEL: info
