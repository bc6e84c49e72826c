core.gardener.cloud/v1beta1 Shoot:
  - {want: InProgress, status: {lastOperation: {state: Succeeded}}}
  - {want: Current, status: {lastOperation: {state: Succeeded}, conditions: [APIServerAvailable=True]}}
  - {want: InProgress, status: {lastOperation: {state: Error}, conditions: [APIServerAvailable=True]}}
  - {want: Failed, says: no quota, status: {lastOperation: {state: Failed, description: no quota}}}
