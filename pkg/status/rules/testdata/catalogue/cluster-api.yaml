cluster.x-k8s.io/v1beta1 Machine:
  - {want: InProgress, status: {phase: Provisioning}}
  - {want: Current, status: {phase: Running, conditions: [Ready=True]}}
  - {want: Failed, says: no quota, status: {phase: Failed, failureMessage: no quota}}
cluster.x-k8s.io/v1beta2 Cluster:
  - {want: Current, status: {phase: Provisioned, conditions: [Available=True @2, RollingOut=False @2, ScalingUp=False @2, Paused=False @2]}}
  - {want: InProgress, says: RollingOut, status: {phase: Provisioned, conditions: [Available=True @2, RollingOut=True @2]}}
cluster.x-k8s.io/v1beta1 MachineHealthCheck:
  - {want: Current, status: {observedGeneration: 2, expectedMachines: 3, currentHealthy: 3}}
  - {want: InProgress, says: "0 of 3", status: {observedGeneration: 2, expectedMachines: 3}}
controlplane.cluster.x-k8s.io/v1beta1 KubeadmControlPlane:
  - {want: Current, spec: {version: v2}, status: {version: v2, replicas: 1, updatedReplicas: 1, conditions: [Ready=True]}}
  - {want: InProgress, says: not v2, spec: {version: v2}, status: {version: v1, replicas: 1, updatedReplicas: 1, conditions: [Ready=True]}}
  - {want: InProgress, says: "1 of 3", spec: {version: v2}, status: {version: v2, replicas: 3, updatedReplicas: 1, conditions: [Ready=True]}}
  - {want: Failed, says: bad config, spec: {version: v2}, status: {failureMessage: bad config}}
addons.cluster.x-k8s.io/v1beta1 ClusterResourceSet:
  - {want: Current, status: {observedGeneration: 2}}
  - {want: InProgress, status: {conditions: [ResourcesApplied=False]}}
controlplane.cluster.x-k8s.io/v1beta1 KubeadmControlPlaneTemplate:
  - {want: Current}
bootstrap.cluster.x-k8s.io/v1beta1 KubeadmConfigTemplate:
  - {want: Current}
infrastructure.cluster.x-k8s.io/v1beta2 AWSMachineTemplate:
  - {want: Current, status: {capacity: {cpu: "2"}}}
cluster.x-k8s.io/v1beta1 Cluster:
  - {want: InProgress, says: UpgradePending, status: {phase: Provisioned, conditions: [Ready=True, TopologyReconciled=False UpgradePending]}}
  - {want: Failed, status: {phase: Failed, conditions: [TopologyReconciled=False]}}
cluster.x-k8s.io/v1beta1 MachineDeployment:
  - {want: Current, spec: {replicas: 2}, status: {phase: Running, replicas: 2, readyReplicas: 2, updatedReplicas: 2, conditions: [Ready=True]}}
  - {want: InProgress, says: 0 of 2 replicas updated, spec: {replicas: 2}, status: {phase: Running, replicas: 2, readyReplicas: 2, updatedReplicas: 0, conditions: [Ready=True]}}
  - {want: InProgress, says: "3 machines, 2 wanted", spec: {replicas: 2}, status: {phase: Running, replicas: 3, readyReplicas: 2, updatedReplicas: 2, conditions: [Ready=True]}}
  - {want: Failed, spec: {replicas: 2}, status: {phase: Failed, replicas: 3}}
