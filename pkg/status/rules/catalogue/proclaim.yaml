- apiVersion: proclaim.dogmatiq.io/v1
  kind: DNSSDServiceInstance
  current: |-
    status.conditions.exists(c, c.type == 'Discoverable' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Advertised' && c.status == 'False')
