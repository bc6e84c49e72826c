- apiVersion: acid.zalan.do/v1
  kinds: [OperatorConfiguration, PostgresTeam]
  checked: v2.0.1
  noStatus: true

- apiVersion: acid.zalan.do/v1
  kind: postgresql
  checked: v2.0.1
  noStatus: false
