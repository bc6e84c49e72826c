# What is said of v1beta1 was checked against v1.10.0.
# By the v1beta1 contract, failureReason and failureMessage are set only for what needs a person.
- apiVersion: cluster.x-k8s.io/v1beta1
  kinds: [Machine, MachineSet, MachinePool]
  checked: v1.14.0
  failed: &failure status.?phase.orValue('') == 'Failed' || has(status.failureReason) || has(status.failureMessage)

# In v1beta1, Ready leaves out a topology that is yet to be rolled out.
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  checked: v1.14.0
  inProgress: |-
    status.?phase.orValue('') != 'Failed' && !has(status.failureReason) && !has(status.failureMessage) &&
    status.?conditions.orValue([]).exists(c, c.type == 'TopologyReconciled' && c.status != 'True')
  failed: *failure

# In v1beta1, Ready means only that enough machines are available, of any revision.
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  checked: v1.14.0
  inProgress: |-
    status.?phase.orValue('') != 'Failed' && has(spec.replicas) && status.?replicas.orValue(0) > spec.replicas
  failed: *failure
  message: |-
    status.phase != 'Failed' && status.replicas > spec.replicas
      ? '%d machines, %d wanted'.format([status.replicas, spec.replicas]) : ''

- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  checked: v1.14.0
  current: |-
    has(status.observedGeneration) &&
    status.?currentHealthy.orValue(0) == status.?expectedMachines.orValue(0)
  message: |-
    '%d of %d machines healthy'.format([status.?currentHealthy.orValue(0), status.?expectedMachines.orValue(0)])

# status.version is that of the oldest machine.
- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  checked: v1.14.0
  inProgress: |-
    !has(status.failureReason) && !has(status.failureMessage) &&
    (status.?version.orValue(spec.version) != spec.version ||
     status.?updatedReplicas.orValue(0) < status.?replicas.orValue(0) && !has(status.upToDateReplicas))
  failed: has(status.failureReason) || has(status.failureMessage)
  message: |-
    has(status.failureMessage) ? status.failureMessage :
      status.version != spec.version ? 'a machine has version ' + status.version + ', not ' + spec.version :
      status.updatedReplicas < status.replicas ? '%d of %d machines updated'.format([status.updatedReplicas, status.replicas]) : ''

# The controller leaves the condition out while no cluster matches.
- apiVersion: addons.cluster.x-k8s.io/v1beta1
  kind: ClusterResourceSet
  checked: v1.14.0
  current: |-
    (has(status.observedGeneration) || has(status.conditions)) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'ResourcesApplied' && c.status != 'True')

- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlaneTemplate
  checked: v1.14.0
  noStatus: true
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kinds: [KubeadmConfigTemplate, EKSConfigTemplate]
  noStatus: true
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kinds:
    - AWSClusterTemplate
    - AWSMachineTemplate
    - AzureClusterIdentity
    - AzureClusterTemplate
    - AzureMachineTemplate
    - DockerClusterTemplate
    - DockerMachineTemplate
    - GCPClusterTemplate
    - GCPMachineTemplate
    - Metal3MachineTemplate
    - OpenStackMachineTemplate
    - VSphereClusterTemplate
    - VSphereMachineTemplate
  noStatus: true
