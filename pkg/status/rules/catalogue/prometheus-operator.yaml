# These get a status only behind a feature gate.
- apiVersion: monitoring.coreos.com/v1
  kinds: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig]
  noStatus: true

- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  noStatus: false
