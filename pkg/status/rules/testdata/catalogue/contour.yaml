projectcontour.io/v1 TLSCertificateDelegation:
  - {want: Current}
