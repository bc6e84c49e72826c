apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {setting: $SETTING}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: web:$TAG
        readinessProbe: {httpGet: {port: 8080}}
