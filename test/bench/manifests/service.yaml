apiVersion: v1
kind: Service
metadata:
  name: NAME
  namespace: SPACE
spec:
  selector:
    app: BACKEND
  ports:
  - port: 8080
