# By the v1beta1 contract, failureReason and failureMessage are set only for what needs a person.
- apiVersion: cluster.x-k8s.io/v1beta1
  kinds: [Cluster, Machine, MachineSet, MachineDeployment, MachinePool]
  failed: status.?phase.orValue('') == 'Failed' || has(status.failureReason) || has(status.failureMessage)

- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  current: |-
    has(status.observedGeneration) &&
    status.?currentHealthy.orValue(0) == status.?expectedMachines.orValue(0)
  message: |-
    '%d of %d machines healthy'.format([status.?currentHealthy.orValue(0), status.?expectedMachines.orValue(0)])

# status.version is that of the oldest machine.
- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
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
  current: |-
    (has(status.observedGeneration) || has(status.conditions)) &&
    !status.?conditions.orValue([]).exists(c, c.type == 'ResourcesApplied' && c.status != 'True')

- apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlaneTemplate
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
