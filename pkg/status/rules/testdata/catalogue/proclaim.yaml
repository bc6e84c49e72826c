proclaim.dogmatiq.io/v1 DNSSDServiceInstance:
  - {want: Current, status: {conditions: [Discoverable=True]}}
  - {want: InProgress, status: {conditions: [Discoverable=False]}}
