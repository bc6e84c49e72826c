# Traefik reads its kinds as configuration and writes nothing back.
- apiVersion: traefik.io/v1alpha1
  noStatus: true
- apiVersion: traefik.containo.us/v1alpha1
  noStatus: true
