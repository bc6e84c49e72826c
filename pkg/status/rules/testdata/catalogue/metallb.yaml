metallb.io/v1beta1 IPAddressPool:
  - {want: Current, status: {assignedIPv4: 0, availableIPv4: 10}}
