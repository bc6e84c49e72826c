example.com/v1 Database:
  - {want: Unrecognised}
  - {want: Unrecognised, status: {}}
  - {want: Unrecognised, status: {observedGeneration: 2, url: db, conditions: null}}
  - {want: Ready, status: {ingress: [{host: a, conditions: [Admitted=True]}]}}
  - {want: Waiting, says: "ingress b: Admitted=False", status: {ingress: [{host: a, conditions: [Admitted=True]}, {host: b, conditions: [Admitted=False]}]}}
  - {want: Ready, status: {inner: {conditions: [Ready=True]}}}
  - {want: Ready, status: {racks: {east: {members: 3, readyMembers: 3}}}}
  - {want: Waiting, says: racks.west, status: {racks: {east: {members: 3, readyMembers: 3}, west: {members: 3, readyMembers: 1}}}}
  - {want: Unrecognised, status: {history: [{phase: Succeeded}]}}
  - {want: Unrecognised, status: {conditions: [Mirrored=True], clusters: [{health: Healthy}]}}
example.com/v1 RateLimitPolicy:
  - {want: Ready, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Accepted=True @2]}]}}
  - {want: Stale, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Accepted=True @1]}]}}
  - {want: Waiting, says: ancestor edge, status: {ancestors: [{ancestorRef: {name: edge}, conditions: [Accepted=True, ResolvedRefs=False]}]}}
