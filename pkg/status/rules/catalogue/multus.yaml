- apiVersion: k8s.cni.cncf.io/v1
  kind: NetworkAttachmentDefinition
  noStatus: true
