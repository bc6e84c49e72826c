# What the side-by-side test finds in the cluster.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: 'app:1', readinessProbe: {tcpSocket: {port: 80}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stuck, labels: {app: stuck}}
spec:
  replicas: 1
  selector: {matchLabels: {app: stuck}}
  template:
    metadata: {labels: {app: stuck}, annotations: {sim/ready-after: 1h}}
    spec:
      containers: [{name: app, image: 'app:1', readinessProbe: {tcpSocket: {port: 80}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: deleted, labels: {app: deleted}}
spec:
  replicas: 1
  selector: {matchLabels: {app: deleted}}
  template:
    metadata: {labels: {app: deleted}, annotations: {sim/stop-after: 1h}}
    spec:
      containers: [{name: app, image: 'app:1', readinessProbe: {tcpSocket: {port: 80}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: succeeded}
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: failed}
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: 'app:crash'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: leaving, annotations: {sim/stop-after: 1h}}
spec: {containers: [{name: app, image: 'app:1'}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{name: http, port: 80}, {name: https, port: 443}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {app.kubernetes.io/name: shop}}
data: {stage: live, padded: " x\n", empty: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: slow}
