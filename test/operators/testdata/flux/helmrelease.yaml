apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  interval: $INTERVAL
  chart:
    spec:
      chart: chart
      sourceRef: {kind: GitRepository, name: app}
      reconcileStrategy: $STRATEGY
  valuesFrom: [$VALUES]
  install: {crds: Skip, timeout: 90s}
  upgrade:
    # A repair begins only once the upgrade before it has timed out.
    timeout: 40s
    remediation: {remediateLastFailure: $ROLLBACK}
