# Older releases of the operator write no status to these.
- apiVersion: operator.victoriametrics.com/v1beta1
  kinds: [VMServiceScrape, VMPodScrape, VMNodeScrape, VMStaticScrape, VMScrapeConfig, VMProbe, VMRule, VMUser, VMAlertmanagerConfig]
  checked: v0.74.1
  noStatus: true
