- apiVersion: projectcontour.io/v1
  kinds: [TLSCertificateDelegation, ContourConfiguration, ContourDeployment]
  noStatus: true
