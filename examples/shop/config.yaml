apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  password: example
  url: postgres://postgres:example@database/postgres
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pages
data:
  index.html: <h1>Shop</h1>
