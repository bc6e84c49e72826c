# After a failed issuance cert-manager waits an hour or more. A failed renewal
# is no failure while the certificate in use is still good.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  failed: |-
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'False' &&
      c.?reason.orValue('') == 'Failed') &&
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      c.?reason.orValue('') in ['Failed', 'Denied']) ||
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

- apiVersion: cert-manager.io/v1
  kinds: [Issuer, ClusterIssuer]
  noStatus: false

# These are ACME's states, in which "ready" comes before the certificate.
- apiVersion: acme.cert-manager.io/v1
  kinds: [Order, Challenge]
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
