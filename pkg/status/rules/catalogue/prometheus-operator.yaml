# These get a status only behind a feature gate.
- apiVersion: monitoring.coreos.com/v1
  kinds: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig]
  checked: v0.93.0
  noStatus: true

- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  checked: v0.93.0
  noStatus: false
