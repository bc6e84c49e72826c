- apiVersion: acid.zalan.do/v1
  kinds: [OperatorConfiguration, PostgresTeam]
  noStatus: true

- apiVersion: acid.zalan.do/v1
  kind: postgresql
  noStatus: false
