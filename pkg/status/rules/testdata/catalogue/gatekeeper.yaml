config.gatekeeper.sh/v1alpha1 Config:
  - {want: Current}
syncset.gatekeeper.sh/v1alpha1 SyncSet:
  - {want: Current}
templates.gatekeeper.sh/v1 ConstraintTemplate:
  - {want: Current, status: {created: true, byPod: [{observedGeneration: 2}]}}
  - {want: InProgress, says: "1 of 2", status: {created: true, byPod: [{observedGeneration: 2}, {observedGeneration: 1}]}}
  - {want: InProgress, says: bad rego, status: {created: true, byPod: [{observedGeneration: 2, errors: [{message: bad rego}]}]}}
constraints.gatekeeper.sh/v1beta1 RequiredLabels:
  - {want: InProgress}
  - {want: Current, status: {byPod: [{observedGeneration: 2, enforced: true}]}}
  - {want: InProgress, says: bad match, status: {byPod: [{observedGeneration: 2, enforced: true, errors: [{message: bad match}]}]}}
mutations.gatekeeper.sh/v1 Assign:
  - {want: InProgress, status: {byPod: [{observedGeneration: 1, enforced: true}]}}
  - {want: Current, status: {byPod: [{observedGeneration: 2, enforced: true}]}}
