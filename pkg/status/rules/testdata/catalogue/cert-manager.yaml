cert-manager.io/v1 Certificate:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True @2]}}
  - {want: InProgress, says: DoesNotExist, status: {conditions: [Ready=False DoesNotExist @2, Issuing=True @2]}}
  - {want: Failed, says: rate limit, status: {conditions: [Ready=False DoesNotExist @2, Issuing=False Failed @2 rate limit]}}
  - {want: InProgress, status: {conditions: [Ready=False @2, Issuing=False Failed @1]}}
  - {want: Current, status: {conditions: [Ready=True @2, Issuing=False Failed @2]}}
  - {want: Failed, says: not approved, status: {conditions: [Ready=False @2, {type: Issuing, status: "False", reason: policy.example.com, message: not approved}]}}
  - {want: Failed, says: InvalidCertificate, status: {conditions: [Ready=False @2, Issuing=False InvalidCertificate @2]}}
  - {want: InProgress, status: {conditions: [Ready=False DoesNotExist @2, Issuing=False Issued @2]}}
cert-manager.io/v1 CertificateRequest:
  - {want: InProgress, status: {conditions: [Approved=True]}}
  - {want: InProgress, status: {conditions: [Ready=False Pending]}}
  - {want: Current, status: {conditions: [Ready=True Issued]}}
  - {want: Failed, status: {conditions: [Ready=False Failed]}}
  - {want: Failed, says: by policy, status: {conditions: [Denied=True by policy]}}
cert-manager.io/v1 ClusterIssuer:
  - {want: InProgress}
  - {want: Current, status: {conditions: [Ready=True]}}
acme.cert-manager.io/v1 Order:
  - {want: InProgress, says: state is ready, status: {state: ready}}
  - {want: Current, status: {state: valid}}
  - {want: Failed, says: no TXT record, status: {state: invalid, reason: no TXT record}}
