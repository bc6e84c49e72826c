k8s.cni.cncf.io/v1 NetworkAttachmentDefinition:
  - {want: Current}
