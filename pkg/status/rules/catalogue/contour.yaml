- apiVersion: projectcontour.io/v1
  kinds: [TLSCertificateDelegation, ContourConfiguration, ContourDeployment]
  checked: v1.33.6
  noStatus: true
