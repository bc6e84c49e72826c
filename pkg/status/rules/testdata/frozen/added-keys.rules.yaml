# The keys and functions that came after v1.rules.yaml. Never edit this file or its cases.
- apiVersion: frozen.example/v1
  kind: Workload
  checked: 1.10
  checksGeneration: true
  stale: status.?old.orValue(false)
  failed: status.phase == 'Broken'
  retrying: status.phase in ['Broken', 'BackingOff']
  current: cel.bind(first, status.zones.slice(0, 1), first == ['a'])
  pods:
    labels: spec.labels
    revisionLabels: "{'hash': status.hash}"
    image: status.image
    replicas: spec.replicas
  explainedBy: [Part.frozen.example]
