gloo.solo.io/v1 Upstream:
  - {want: Current, status: {state: 1}}
  - {want: InProgress, says: no such host, status: {state: 2, reason: no such host}}
gateway.solo.io/v1 VirtualService:
  - {want: Current, status: {statuses: {one: {state: Accepted}, two: {state: 1}}}}
  - {want: Current, status: {statuses: {one: {state: 1}}}}
  - {want: InProgress, says: Rejected, status: {statuses: {one: {state: Accepted}, two: {state: Rejected}}}}
