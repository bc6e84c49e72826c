# A machine that its spec does not start is as asked when it is Stopped.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  current: |-
    !spec.?running.orValue(true) || spec.?runStrategy.orValue('') == 'Halted'
      ? status.printableStatus == 'Stopped'
      : status.?ready.orValue(false) ||
        spec.?runStrategy.orValue('') == 'Manual' && status.printableStatus == 'Stopped'

- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  failed: status.phase == 'Failed'

# As with a claim, nothing happens before the first consumer.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  failed: status.phase == 'Failed'
  current: status.phase in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
