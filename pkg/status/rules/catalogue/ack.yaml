# AWS Controllers for Kubernetes. Every resource gets conditions, so none may be
# assumed. ACK.Terminal is read as a failure by convention.
- apiVersion: "*.services.k8s.aws/v1alpha1"
  checked: v0.61.0
  inProgress: |-
    status.conditions.exists(c, c.type == 'ACK.Recoverable' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ACK.Terminal' && c.status == 'True')
  message: |-
    status.conditions.filter(c, c.type in ['ACK.Terminal', 'ACK.Recoverable'] && c.status == 'True')
      .map(c, c.type + '=True: ' + c.message).join('; ')
