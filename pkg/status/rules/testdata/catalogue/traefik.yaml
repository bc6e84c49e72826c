traefik.io/v1alpha1 IngressRoute:
  - {want: Current}
traefik.containo.us/v1alpha1 Middleware:
  - {want: Current}
