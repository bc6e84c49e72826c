promoter.argoproj.io/v1alpha1 ChangeTransferPolicy:
  - {want: Current, status: {conditions: [Ready=True], active: &a {dry: {sha: a}}, proposed: *a}}
  - {want: InProgress, says: proposed b, status: {conditions: [Ready=True], active: *a, proposed: &b {dry: {sha: b}}}}
promoter.argoproj.io/v1alpha1 PromotionStrategy:
  - {want: Current, status: {conditions: [Ready=True], environments: [&dev {branch: dev, active: *b, proposed: *b}]}}
  - {want: InProgress, says: live is at a, status: {conditions: [Ready=True], environments: [*dev, {branch: live, active: *a, proposed: *a}]}}
promoter.argoproj.io/v1alpha1 TimedCommitStatus:
  - {want: Current, status: {conditions: [Ready=True], environments: [{branch: dev, phase: success}]}}
  - {want: InProgress, says: dev is pending, status: {conditions: [Ready=True], environments: [{branch: dev, phase: pending}]}}
promoter.argoproj.io/v1alpha1 ArgoCDCommitStatus:
  - {want: Current, status: {conditions: [Ready=True], applicationsSelected: [{name: web}]}}
  - {want: InProgress, says: no application, status: {conditions: [Ready=True]}}
