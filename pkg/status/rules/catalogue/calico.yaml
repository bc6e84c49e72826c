- apiVersion: crd.projectcalico.org/v1
  noStatus: true
- apiVersion: projectcalico.org/v3
  noStatus: true
