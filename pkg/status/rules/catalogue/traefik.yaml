# Traefik reads its kinds as configuration and writes nothing back.
- apiVersion: traefik.io/v1alpha1
  checked: v3.7.9
  noStatus: true
- apiVersion: traefik.containo.us/v1alpha1
  noStatus: true
