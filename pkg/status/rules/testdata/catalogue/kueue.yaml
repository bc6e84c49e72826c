kueue.x-k8s.io/v1beta1 ResourceFlavor:
  - {want: Current}
