# After a failed issuance cert-manager waits an hour or more. The reason is then the issuer's or the approver's own.
# A failed renewal is no failure while the certificate in use is still good.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  checked: v1.21.1
  failed: |-
    status.conditions.exists(c, c.type == 'Issuing' && c.status == 'False' &&
      c.?reason.orValue('') != 'Issued') &&
    !status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ? '' :
      status.conditions.filter(c, c.type == 'Issuing' && c.status == 'False' && c.reason != 'Issued' &&
          c.?observedGeneration.orValue(metadata.generation) == metadata.generation)
        .map(c, 'Issuing=False (' + c.reason + ')' + c.?message.optMap(text, ': ' + text).orValue('')).join('')
  explainedBy: [CertificateRequest.cert-manager.io, Order.acme.cert-manager.io, Challenge.acme.cert-manager.io]

- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  checked: v1.21.1
  failed: |-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
      c.?reason.orValue('') in ['Failed', 'Denied']) ||
    status.conditions.exists(c, c.type in ['Denied', 'InvalidRequest'] && c.status == 'True')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  explainedBy: [Order.acme.cert-manager.io, Challenge.acme.cert-manager.io]

- apiVersion: cert-manager.io/v1
  kinds: [Issuer, ClusterIssuer]
  checked: v1.21.1
  noStatus: false

# These are ACME's states, in which "ready" comes before the certificate.
- apiVersion: acme.cert-manager.io/v1
  kinds: [Order, Challenge]
  checked: v1.21.1
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
