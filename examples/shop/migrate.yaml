apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template:
    metadata:
      annotations:
        sim/exit-after: 5s
        sim/output: |
          CREATE TABLE
          ALTER TABLE
          CREATE INDEX
    spec:
      restartPolicy: OnFailure
      containers:
        - name: migrate
          image: postgres:17-alpine
          command:
            - sh
            - -c
            - |
              echo starting
              psql "$DATABASE_URL" --set ON_ERROR_STOP=1 <<SQL
              CREATE TABLE IF NOT EXISTS orders (id serial);
              ALTER TABLE orders ADD IF NOT EXISTS placed timestamptz;
              CREATE INDEX IF NOT EXISTS orders_placed ON orders (placed);
              SQL
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: database, key: url}
