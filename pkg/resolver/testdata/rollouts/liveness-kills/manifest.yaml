apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: liveness-kills
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - command: [sh, -c, "sleep 4; touch /tmp/up; sleep 100000"]
        image: localhost/busybox:1
        name: app
        livenessProbe:
          exec:
            command: [test, -f, /tmp/alive]
          failureThreshold: 8
          periodSeconds: 2
        readinessProbe:
          exec:
            command: [test, -f, /tmp/up]
          periodSeconds: 2
