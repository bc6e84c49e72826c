linkerd.io/v1alpha2 ServiceProfile:
  - {want: Current}
policy.linkerd.io/v1beta1 Server:
  - {want: Current}
