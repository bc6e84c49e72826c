apiVersion: apps/v1
kind: Deployment
metadata: {name: $NAME}
spec:
  replicas: 2
  # All new pods are made at once, so that a test can let them all start.
  strategy: {rollingUpdate: {maxSurge: 100%}}
  selector: {matchLabels: {app: $NAME}}
  template:
    metadata:
      labels: {app: $NAME}
      annotations: {sim/start-after: $START}
    spec:
      containers:
      - name: app
        image: web:$TAG
        readinessProbe: {httpGet: {port: 8080}}
