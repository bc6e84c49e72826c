# A machine that its spec does not start is as asked when it is Stopped. observedGeneration is the generation that the
# machine booted with, so it stays behind after a stop or a live update; desiredGeneration is the one last seen.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  checked: v1.9.0
  ignoreGeneration: true
  stale: |-
    status.?created.orValue(false) && has(status.desiredGeneration) &&
    status.desiredGeneration < metadata.?generation.orValue(0)
  inProgress: status.?conditions.orValue([]).exists(c, c.type == 'RestartRequired' && c.status == 'True')
  message: |-
    status.conditions.filter(c, c.type == 'RestartRequired' && c.status == 'True')
      .map(c, 'it needs a restart: ' + c.message).join('')
  current: |-
    !spec.?running.orValue(true) || spec.?runStrategy.orValue('') == 'Halted'
      ? status.printableStatus == 'Stopped'
      : status.?ready.orValue(false) ||
        spec.?runStrategy.orValue('') == 'Manual' && status.printableStatus == 'Stopped'

- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  checked: v1.9.0
  failed: status.phase == 'Failed'

# As with a claim, nothing happens before the first consumer.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  failed: status.phase == 'Failed'
  current: status.phase in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
