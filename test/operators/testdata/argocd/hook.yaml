apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {argocd.argoproj.io/hook: PreSync}
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations: {sim/start-after: $START}
    spec:
      restartPolicy: Never
      containers:
      - {name: app, image: "migrate:$TAG"}
